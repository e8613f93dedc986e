package dev.baton.engine.runtime;

import dev.baton.BatonException;
import dev.baton.internal.Inputs;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How long a call waits for a store that is unavailable, counted from the start of the outage. */
public record OutageLimit(Startup startup, long nanos) {
  public static final long NONE = Long.MAX_VALUE / 2;

  /** This one, unless the caller has its own. */
  public OutageLimit or(Optional<Duration> own) {
    return own.isEmpty()
        ? this
        : new OutageLimit(startup, Math.min(NONE, Inputs.nanos("waitForRedis", own.get())));
  }

  /** Gives a first connection that long at most. Returns why there is none, or null. */
  public @Nullable BatonException awaitConnection(long waitNanos, boolean interruptible) {
    return startup.await(
        startup.isConnected() ? 0 : Math.min(waitNanos, nanos - startup.ageNanos()), interruptible);
  }

  /** Gives a first connection a moment, and throws if there is none. */
  public void ensureConnected() {
    BatonException failed = awaitConnection(Timing.GRACE_NANOS, false);
    if (failed != null) {
      throw failed;
    }
  }
}
