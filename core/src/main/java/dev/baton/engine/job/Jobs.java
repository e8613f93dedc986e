package dev.baton.engine.job;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.engine.lock.StoreLocks;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.engine.table.LockTable;
import dev.baton.engine.table.TableCommand;
import dev.baton.internal.Inputs;
import dev.baton.internal.JobHooks;
import dev.baton.internal.Messages;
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
public final class Jobs implements JobHooks {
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
    // By the random half, a claim that is sent twice knows that it has won already.
    Claim claim = new Claim(scheduledFor, UUID.randomUUID().getLeastSignificantBits());
    TableCommand first = command(job, claim);
    if (Thread.interrupted()) {
      throw new InterruptedException("interrupted before " + lockOf(job));
    } else if (run(job, first).claimant() != claim.claimant()) {
      return false;
    }
    return lockOf(job)
        .call(
            Inputs.FOREVER,
            lease -> {
              // A process that was out of touch meanwhile could not restore its claim.
              boolean stands =
                  first.isValid(table.shard(job).monitor().now())
                      || claim(job, claim).claimant() == claim.claimant();
              if (stands) {
                body.run(lease);
              }
              return stands;
            });
  }

  @Override
  public DistributedLock lockOf(String job) {
    return locks.of(LockSpec.of(Kind.JOB, job, 0));
  }

  @Override
  public Claim claim(String job, Claim claim) {
    return run(job, command(job, claim));
  }

  private Claim run(String job, TableCommand claim) {
    ByteBuffer standing =
        table.shard(job).run(claim, "could not claim job " + Messages.quoted(job));
    return new Claim(Instant.ofEpochMilli((long) standing.getDouble()), standing.getLong());
  }

  private TableCommand command(String job, Claim claim) {
    byte[] field = Inputs.prefixed('o', "job name", job);
    Instant time = requireNonNull(claim.time(), "scheduledFor must not be null");
    Instant latest = Instant.ofEpochMilli(table.shard(job).tableMillis()).plus(FURTHEST_AHEAD);
    if (time.isAfter(latest) || time.isBefore(Instant.EPOCH)) {
      // A claim on a time far ahead would stop every run until then.
      throw new IllegalArgumentException(
          "scheduledFor must be from 1970 to an hour ahead of Redis's clock, but was " + time);
    } else if (names.size() >= MAX_JOBS && !names.contains(job)) {
      throw new BatonException("this Baton has " + MAX_JOBS + " job names, which is the limit");
    }
    names.add(job);
    return new TableCommand(
        'O',
        field,
        ByteBuffer.allocate(16)
            .putDouble((double) time.toEpochMilli())
            .putLong(claim.claimant())
            .array(),
        standing -> new TableCommand('M', field, ByteBuffer.allocate(16).put(standing).array()));
  }
}
