package dev.baton.engine.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.internal.Messages;
import java.time.Duration;

/**
 * Every interval that follows from the lease. Counted from a heartbeat, with the default 10 s:
 *
 * <pre>
 * 3.3 s  the next heartbeat
 * 8.8 s  the client's holds stop being valid
 * 9.8 s  another client may have Redis free them, one margin later
 * 10 s   a waiter's poll has found that out
 * </pre>
 */
public record Timing(long leaseNanos) {
  /** How long past its wait a call gives Redis to answer. Users are promised 2 s. */
  public static final long GRACE_NANOS = MILLISECONDS.toNanos(1500);

  /** How often deadlines are checked: well inside the smallest margin. */
  public static final long TICK_NANOS = MILLISECONDS.toNanos(20);

  public static final Duration DIAL_TIMEOUT = Duration.ofSeconds(1);

  /** Generous, since the first connection also loads the client library. */
  public static final Duration FIRST_DIAL_TIMEOUT = Duration.ofSeconds(3);

  /** Checks a lease that a user gives. */
  public static Timing of(Duration lease) {
    boolean tooShort =
        requireNonNull(lease, "lease must not be null").compareTo(Duration.ofMillis(500)) < 0;
    if (tooShort || lease.compareTo(Duration.ofHours(1)) > 0) {
      String bound = tooShort ? "at least 500 ms" : "at most 1 hour";
      throw new IllegalArgumentException(
          "lease must be " + bound + ", but was " + Messages.duration(lease));
    }
    return new Timing(lease.toNanos());
  }

  /** Under a long lease too, a client notices a loss within the recovery of a default one. */
  public long heartbeatNanos() {
    return Math.min(leaseNanos, MILLISECONDS.toNanos(10_000)) / 3;
  }

  public long pollNanos() {
    return Math.max(MILLISECONDS.toNanos(25), Math.min(MILLISECONDS.toNanos(200), leaseNanos / 50));
  }

  public long expiryNanos() {
    return leaseNanos - pollNanos();
  }

  /** The room for clocks that disagree, and for a holder to stop once it is told. */
  public long marginNanos() {
    return leaseNanos / 10;
  }

  public long validityNanos() {
    return expiryNanos() - marginNanos();
  }

  /** Short enough to replace a dead link and renew over the new one while holds are valid. */
  public Duration replyTimeout() {
    return Duration.ofNanos(Math.min(MILLISECONDS.toNanos(1000), leaseNanos / 3));
  }
}
