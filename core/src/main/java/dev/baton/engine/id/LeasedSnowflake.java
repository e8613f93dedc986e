package dev.baton.engine.id;

import dev.baton.BatonException;
import dev.baton.engine.lock.StoreLocks;
import dev.baton.engine.runtime.Failures;
import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.table.TableCommand;
import dev.baton.engine.table.TableShard;
import dev.baton.engine.table.Tokens;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.internal.Messages;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/*
 * A Snowflake whose worker number is a lock, and whose time is Redis's.
 *
 * I1. An ID is returned only if the lease was still held after its time was read.
 * I2. Every batch tells the table that time, and a number passes on only by a later batch of its
 *     holder, or once a lease is proven to have passed. So the next grant's stamp is later than any
 *     time used, and its holder starts after that stamp.
 */
final class LeasedSnowflake implements Snowflake {
  /** In a larger pool, this many taken numbers in a row count as a full one. */
  private static final int MAX_TRIES = 4096;

  private record LeasedWorker(Lease lease, Worker worker) {}

  private final StoreLocks locks;
  private final Supplier<TableShard> shard;
  private final Ticker ticker;
  private final String name;
  private final SnowflakeLayout layout;
  private final ReentrantLock leasing = new ReentrantLock();
  private volatile @Nullable LeasedWorker leased;
  private @Nullable BatonException failure;
  private long failedNanos;

  LeasedSnowflake(
      StoreLocks locks,
      Supplier<TableShard> shard,
      Ticker ticker,
      String name,
      SnowflakeLayout layout) {
    this.locks = locks;
    this.shard = shard;
    this.ticker = ticker;
    this.name = name;
    this.layout = layout;
  }

  @Override
  public long nextId() {
    for (LeasedWorker held = leased; ; held = replace(held)) {
      if (held != null) {
        long id = held.worker.nextId();
        if (held.lease.isHeld()) {
          return id;
        }
      }
    }
  }

  private @Nullable LeasedWorker replace(@Nullable LeasedWorker lost) {
    long start = ticker.now();
    leasing.lock();
    try {
      if (failure != null && failedNanos - start > 0) {
        // It failed while this caller queued, who should not wait as long again.
        throw Failures.wrap(String.valueOf(failure.getMessage()), failure);
      }
      if (Objects.equals(leased, lost)) {
        lease();
      }
      return leased;
    } finally {
      leasing.unlock();
    }
  }

  private void lease() {
    try {
      Timing timing = shard.get().timing();
      Optional<LeasedWorker> found = scanPool();
      // A pool may be full of the dead, who are gone within a lease.
      long deadline = ticker.now() + timing.leaseNanos() + timing.marginNanos();
      while (found.isEmpty() && ticker.now() - deadline < 0) {
        ticker.sleep(timing.marginNanos());
        found = scanPool();
      }
      leased =
          found.orElseThrow(
              () ->
                  new BatonException(what() + ": the pool of " + poolSize() + " workers is full"));
    } catch (BatonException e) {
      failure = e;
      failedNanos = ticker.now();
      throw e;
    }
  }

  private Optional<LeasedWorker> scanPool() {
    TableShard table = shard.get();
    Worker.checkEpoch(layout, table.tableMillis());
    var unused =
        table.run(TableCommand.ping(), what()); // Waits through a recovery, as tries do not.
    int start = ThreadLocalRandom.current().nextInt(poolSize());
    for (int i = 0; i < Math.min(poolSize(), MAX_TRIES); i++) {
      int number = (start + i) % poolSize();
      DistributedLock lock = locks.of(LockSpec.worker(name, number));
      Optional<Lease> lease = lock.tryAcquire();
      if (lease.isPresent()) {
        // Starting after this millisecond also keeps IDs rising across a change of number.
        LeasedWorker lost = leased;
        long granted = Math.max(table.tableMillis(), Tokens.stampOf(lease.get().token()) / 1000);
        long used = Math.max(granted, lost == null ? 0 : lost.worker.latestMillis());
        return Optional.of(
            new LeasedWorker(
                lease.get(), new Worker(layout, number, table::tableMillis, used, ticker)));
      }
    }
    return Optional.empty();
  }

  private int poolSize() {
    return 1 << (layout.datacenterBits() + layout.workerBits());
  }

  private String what() {
    return "no ID from Snowflake " + Messages.quoted(name);
  }

  @Override
  public SnowflakeLayout layout() {
    return layout;
  }
}
