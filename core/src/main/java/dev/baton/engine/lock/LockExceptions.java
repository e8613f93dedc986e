package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.DeadlockException;
import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.engine.runtime.Failures;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.Refusal;
import dev.baton.engine.store.StoreShard;
import dev.baton.internal.Messages;

/** The exceptions of a lock, each made on the thread that throws it, with the evidence. */
final class LockExceptions {
  private LockExceptions() {}

  static BatonException refused(Hold hold, long waitNanos, StoreShard store) {
    String waited = "waited " + Messages.nanos(waitNanos) + " for " + hold.spec;
    Refusal refusal = hold.refusal();
    if (refusal instanceof Refusal.Busy busy) {
      return new LockTimeoutException(
          waited
              + ("; " + Messages.plain(busy.holder()))
              + (" has held it for " + Messages.nanos(busy.heldNanos()))
              + (", " + busy.waiting() + (busy.waiting() == 1 ? " is" : " are") + " waiting"));
    } else if (refusal instanceof Refusal.Deadlock deadlock) {
      return new DeadlockException(
          (waited + ", which is a deadlock: " + deadlock.cycle())
              + ". Take the locks together, with lockAll or a collection in @WithLock, or always in"
              + " the same order");
    } else if (refusal instanceof Refusal.Failed failed) {
      BatonException cause = failed.cause();
      return Failures.wrap("cannot take " + hold.spec + ": " + cause.getMessage(), cause);
    }
    return store.unavailable(waited);
  }

  static LeaseLostException lost(Hold hold) {
    return new LeaseLostException(
        "the lease on " + hold.spec + " (token " + hold.token() + ") was lost: " + why(hold),
        requireNonNull(hold.loss()));
  }

  static String why(Hold lost) {
    return switch (requireNonNull(lost.loss())) {
      case EXPIRED -> "Redis confirmed no heartbeat in time";
      case MAX_HOLD -> "it reached its maxHold of " + Messages.nanos(lost.spec.maxHoldNanos());
      case FORGOTTEN -> "Redis no longer had it";
      case BRIDGE_LOST -> "the old library's key was gone, or someone else's";
      case REVOKED -> "an operator revoked it";
      case CLOSED -> "Baton was closed";
    };
  }

  static IllegalArgumentException noSuchName(String name) {
    return new IllegalArgumentException(
        "this lease has no lock " + Messages.quoted(requireNonNull(name, "name must not be null")));
  }

  static IllegalMonitorStateException notHeld(LockSpec spec) {
    return new IllegalMonitorStateException("this thread does not hold " + spec);
  }
}
