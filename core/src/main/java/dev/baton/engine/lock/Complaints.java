package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.table.Hold;
import dev.baton.engine.table.Refusal;
import dev.baton.engine.table.Shard;
import dev.baton.lock.LossReason;
import dev.baton.text.Words;

/** The exceptions of a lock, each made on the thread that throws it, with the evidence. */
final class Complaints {
  private Complaints() {}

  static BatonException refused(Hold hold, long waitNanos, Shard shard) {
    String waited = "waited " + Words.nanos(waitNanos) + " for " + hold.demand;
    Refusal refusal = hold.refusal();
    if (refusal instanceof Refusal.Busy busy) {
      return new LockTimeoutException(
          waited
              + ("; " + Words.plain(busy.holder()))
              + (" has held it for " + Words.nanos(busy.heldNanos()))
              + (", " + busy.waiting() + (busy.waiting() == 1 ? " is" : " are") + " waiting"));
    }
    if (refusal instanceof Refusal.Recovering recovering) {
      return new RedisUnavailableException(
          waited
              + ": Redis has restarted, failed over or lost the lock table, and is recovering for"
              + (" another " + Words.nanos(recovering.leftNanos())));
    }
    if (refusal instanceof Refusal.Failed failed) {
      String message = "cannot take " + hold.demand + ": " + failed.cause().getMessage();
      return failed.cause() instanceof RedisUnavailableException
          ? new RedisUnavailableException(message, failed.cause())
          : new BatonException(message, failed.cause());
    }
    return shard.route.unavailable(waited);
  }

  static LeaseLostException lost(Hold hold) {
    LossReason reason = requireNonNull(hold.loss());
    String why =
        switch (reason) {
          case EXPIRED -> "Redis confirmed no heartbeat in time";
          case MAX_HOLD -> "it reached its maxHold of " + Words.nanos(hold.demand.maxHoldNanos);
          case FORGOTTEN -> "Redis no longer had it";
          case BRIDGE_LOST -> "the old library's key was gone, or someone else's";
          case REVOKED -> "an operator revoked it";
          case CLOSED -> "Baton was closed";
        };
    return new LeaseLostException(
        "the lease on " + hold.demand + " (token " + hold.token() + ") was lost: " + why, reason);
  }
}
