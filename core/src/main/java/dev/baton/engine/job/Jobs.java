package dev.baton.engine.job;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.engine.lock.StoreLocks;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.table.LockTable;
import dev.baton.engine.table.TableCommand;
import dev.baton.engine.table.TableShard;
import dev.baton.internal.Inputs;
import dev.baton.lock.DistributedLock;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Runs a job once for each scheduled time. The table keeps the latest time that anyone has claimed,
 * and whoever raises it runs, under a lock that keeps runs apart. Every caller, winner or not,
 * restores it to a Redis that has forgotten.
 */
public final class Jobs {
  private static final int MAX_JOBS = 10_000;
  private static final Duration FURTHEST_AHEAD = Duration.ofHours(1);

  private final LockTable table;
  private final StoreLocks locks;
  private final Set<String> names = ConcurrentHashMap.newKeySet();

  public Jobs(LockTable table, StoreLocks locks) {
    this.table = table;
    this.locks = locks;
  }

  public <X extends Exception> boolean runOnce(
      String job, Instant scheduledFor, DistributedLock.Run<X> body)
      throws X, InterruptedException {
    requireNonNull(body, "body must not be null");
    LockSpec spec = LockSpec.of(LockSpec.Kind.JOB, job, 0);
    TableShard shard = table.shard(job);
    Instant latest = Instant.ofEpochMilli(shard.tableMillis()).plus(FURTHEST_AHEAD);
    if (requireNonNull(scheduledFor, "scheduledFor must not be null").isAfter(latest)
        || scheduledFor.isBefore(Instant.EPOCH)) {
      // A claim on a time far ahead would stop every run until then.
      throw new IllegalArgumentException(
          "scheduledFor must be from 1970 to an hour ahead of Redis's clock, but was "
              + scheduledFor);
    }
    if (names.size() >= MAX_JOBS && !names.contains(job)) {
      throw new BatonException("this Baton has " + MAX_JOBS + " job names, which is the limit");
    }
    names.add(job);
    if (Thread.interrupted()) {
      throw new InterruptedException("interrupted before " + spec);
    }
    // By the random half, a claim that is sent twice knows that it has won already.
    byte[] claim =
        ByteBuffer.allocate(16)
            .putDouble((double) scheduledFor.toEpochMilli())
            .putLong(UUID.randomUUID().getLeastSignificantBits())
            .array();
    TableCommand first = command(job, claim);
    if (!wins(shard, first, spec)) {
      return false;
    }
    return locks
        .of(spec)
        .call(
            Inputs.FOREVER,
            lease -> {
              // A process that was out of touch meanwhile could not restore its claim.
              boolean stands =
                  first.isValid(shard.monitor().now()) || wins(shard, command(job, claim), spec);
              if (stands) {
                body.run(lease);
              }
              return stands;
            });
  }

  private static TableCommand command(String job, byte[] claim) {
    byte[] field = Inputs.prefixed('o', "job name", job);
    return new TableCommand(
        'O',
        field,
        claim,
        standing -> new TableCommand('M', field, ByteBuffer.allocate(16).put(standing).array()));
  }

  private static boolean wins(TableShard shard, TableCommand claim, LockSpec job) {
    return shard.run(claim, "could not claim " + job).equals(ByteBuffer.wrap(claim.operation));
  }
}
