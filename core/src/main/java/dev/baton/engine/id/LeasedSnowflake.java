package dev.baton.engine.id;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Futures;
import dev.baton.engine.Timing;
import dev.baton.engine.lock.Locks;
import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Errand;
import dev.baton.engine.table.Hold;
import dev.baton.engine.table.Shard;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.text.Words;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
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
  private static final int MOST_TRIES = 4096;

  private record Tenancy(Lease lease, Worker worker) {}

  private final Locks locks;
  private final Shard shard;
  private final Timing timing;
  private final String name;
  private final SnowflakeLayout layout;
  private final LongSupplier redisMillis;
  private final ReentrantLock leasing = new ReentrantLock();
  private volatile @Nullable Tenancy tenancy;
  private @Nullable BatonException failure;
  private long failedNanos;

  LeasedSnowflake(Locks locks, Shard shard, Timing timing, String name, SnowflakeLayout layout) {
    this.locks = locks;
    this.shard = shard;
    this.timing = timing;
    this.name = name;
    this.layout = layout;
    this.redisMillis = () -> shard.table.redisMillis(System.nanoTime());
    Worker.checkEpoch(layout, redisMillis.getAsLong());
  }

  @Override
  public long nextId() {
    for (Tenancy held = tenancy; ; held = replace(held)) {
      if (held != null) {
        long id = held.worker.nextId();
        if (held.lease.isHeld()) {
          return id;
        }
      }
    }
  }

  private @Nullable Tenancy replace(@Nullable Tenancy lost) {
    long start = System.nanoTime();
    leasing.lock();
    try {
      if (failure != null && failedNanos - start > 0) {
        // It failed while this caller queued, who should not wait as long again.
        throw failure instanceof RedisUnavailableException
            ? new RedisUnavailableException(String.valueOf(failure.getMessage()), failure)
            : new BatonException(String.valueOf(failure.getMessage()), failure);
      }
      if (Objects.equals(tenancy, lost)) {
        lease();
      }
      return tenancy;
    } finally {
      leasing.unlock();
    }
  }

  private void lease() {
    try {
      Optional<Tenancy> found = scanPool();
      // A pool may be full of the dead, who are gone within a lease.
      long deadline = System.nanoTime() + timing.leaseNanos() + timing.marginNanos();
      while (found.isEmpty() && System.nanoTime() - deadline < 0) {
        Futures.pause(timing.marginNanos());
        found = scanPool();
      }
      tenancy =
          found.orElseThrow(
              () ->
                  new BatonException(what() + ": the pool of " + poolSize() + " workers is full"));
    } catch (BatonException e) {
      failure = e;
      failedNanos = System.nanoTime();
      throw e;
    }
  }

  private Optional<Tenancy> scanPool() {
    var unused = shard.run(Errand.ping(), what()); // Waits through a recovery, as tries do not.
    int start = ThreadLocalRandom.current().nextInt(poolSize());
    for (int i = 0; i < Math.min(poolSize(), MOST_TRIES); i++) {
      int number = (start + i) % poolSize();
      DistributedLock lock = locks.of(Demand.worker(name, number));
      Optional<Lease> lease = lock.tryAcquire();
      if (lease.isPresent()) {
        // Starting after this millisecond also keeps IDs rising across a change of number.
        Tenancy lost = tenancy;
        long granted = Math.max(redisMillis.getAsLong(), Hold.stampOf(lease.get().token()) / 1000);
        long used = Math.max(granted, lost == null ? 0 : lost.worker.latestMillis());
        return Optional.of(new Tenancy(lease.get(), new Worker(layout, number, redisMillis, used)));
      }
    }
    return Optional.empty();
  }

  private int poolSize() {
    return 1 << (layout.datacenterBits() + layout.workerBits());
  }

  private String what() {
    return "no ID from Snowflake " + Words.quoted(name);
  }

  @Override
  public SnowflakeLayout layout() {
    return layout;
  }
}
