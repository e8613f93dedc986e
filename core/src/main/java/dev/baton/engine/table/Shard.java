package dev.baton.engine.table;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Backlog;
import dev.baton.engine.Futures;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Route;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.lane.Router;
import dev.baton.engine.table.Errand.Answer;

/** A table, and its way to Redis. */
public final class Shard {
  public final Table table;
  public final Route route;

  Shard(int index, int shards, Terms terms, Router router, Backlog backlog) {
    table =
        new Table(
            terms, index, shards, backlog, System::nanoTime, this::send, router::consultWitness);

    route = router.route(index, table.exchange);
  }

  private void send(Effort effort) {
    route.send(effort);
  }

  /** Sends an errand and waits for it. {@code what} opens the message if that fails. */
  public Answer run(Errand errand, String what) {
    try {
      table.send(errand, Effort.CARRY);
      return await(errand, errand.madeNanos, what);
    } finally {
      errand.cancel();
    }
  }

  /** Whether the errand ends within {@code nanos} of when it was made. */
  public boolean endsWithin(Errand errand, long nanos) {
    return Futures.endsBy(errand.answer, errand.madeNanos + nanos);
  }

  /** Waits through a recovery, but not for a Redis that is silent. The errand carries on. */
  public Answer await(Errand errand, long sinceNanos, String what) {
    long start = sinceNanos - errand.madeNanos > 0 ? sinceNanos : errand.madeNanos;
    long deadline = start + Timing.PATIENCE_NANOS;
    long longestRecovery = table.terms.timing().leaseNanos();
    while (!Futures.endsBy(errand.answer, deadline)) {
      long now = System.nanoTime();
      long left = table.nanosUntilReady();
      longestRecovery = Math.max(longestRecovery, left);
      boolean recovering = left > 0 && route.latestFailure() == null;
      if (!recovering || now - start > 3 * longestRecovery) {
        throw route.unavailable(what);
      }
      deadline = now + Timing.PATIENCE_NANOS / 3;
    }
    Answer answer = errand.answer.join();
    if (answer.failure() != null) {
      String message = what + ": " + answer.failure().getMessage();
      throw answer.failure() instanceof RedisUnavailableException
          ? new RedisUnavailableException(message, answer.failure())
          : new BatonException(message, answer.failure());
    }
    return answer;
  }
}
