package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.engine.Inputs;
import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Errand;
import dev.baton.engine.table.Errand.Answer;
import dev.baton.engine.table.Fields;
import dev.baton.engine.table.Shard;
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
 * reminds a Redis that has forgotten.
 */
public final class Jobs {
  private static final int MOST_JOBS = 10_000;
  private static final Duration FURTHEST_AHEAD = Duration.ofHours(1);

  private final Locks locks;
  private final Set<String> names = ConcurrentHashMap.newKeySet();

  public Jobs(Locks locks) {
    this.locks = locks;
  }

  public <X extends Exception> boolean runOnce(
      String job, Instant scheduledFor, DistributedLock.Run<X> body)
      throws X, InterruptedException {
    requireNonNull(body, "body must not be null");
    Demand demand = Demand.of(Demand.Kind.JOB, job);
    Shard shard = locks.shards.of(job);
    Instant latest =
        Instant.ofEpochMilli(shard.table.redisMillis(System.nanoTime())).plus(FURTHEST_AHEAD);
    if (requireNonNull(scheduledFor, "scheduledFor must not be null").isAfter(latest)
        || scheduledFor.isBefore(Instant.EPOCH)) {
      // A claim on a time far ahead would stop every run until then.
      throw new IllegalArgumentException(
          "scheduledFor must be from 1970 to an hour ahead of Redis's clock, but was "
              + scheduledFor);
    }
    if (names.size() >= MOST_JOBS && !names.contains(job)) {
      throw new BatonException("this Baton has " + MOST_JOBS + " job names, which is the limit");
    }
    names.add(job);
    if (Thread.interrupted()) {
      throw new InterruptedException("interrupted before " + demand);
    }
    // By the random half, a claim that is sent twice knows that it has won already.
    byte[] claim =
        ByteBuffer.allocate(16)
            .putDouble((double) scheduledFor.toEpochMilli())
            .putLong(UUID.randomUUID().getLeastSignificantBits())
            .array();
    Answer first = send(shard, demand, claim);
    if (!isWon(first, claim)) {
      return false;
    }
    return locks
        .of(demand)
        .call(
            Inputs.FOREVER,
            lease -> {
              // A process that was out of touch meanwhile could not remind Redis of its claim.
              boolean stands =
                  shard.table.trusts(first.term(), System.nanoTime())
                      || isWon(send(shard, demand, claim), claim);
              if (stands) {
                body.run(lease);
              }
              return stands;
            });
  }

  private static Answer send(Shard shard, Demand demand, byte[] claim) {
    byte[] field = Fields.of('o', "job name", demand.name);
    Errand errand =
        new Errand(
            'O',
            field,
            claim,
            standing -> new Errand('M', field, ByteBuffer.allocate(16).put(standing).array()));
    return shard.run(errand, "could not claim " + demand);
  }

  private static boolean isWon(Answer answer, byte[] claim) {
    return answer.data().equals(ByteBuffer.wrap(claim));
  }
}
