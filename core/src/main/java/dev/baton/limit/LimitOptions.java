package dev.baton.limit;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Inputs;
import dev.baton.engine.Timing;
import dev.baton.text.Words;
import java.time.Duration;

/**
 * How a limiter works. Start from {@link #defaults}, which are exact and never guess.
 *
 * @param timeout how long a call waits for Redis
 * @param prepaid the most permits that a process takes ahead for a key, or 0
 * @param processes into how many shares {@link Fallback#LOCAL_SHARE} divides each rate
 */
public record LimitOptions(Duration timeout, int prepaid, Fallback whenUnavailable, int processes) {
  /** What a call does when Redis is unavailable. */
  public enum Fallback {
    THROW,
    ALLOW,
    REFUSE,
    LOCAL_SHARE
  }

  public LimitOptions {
    if (Inputs.nanos("timeout", timeout) < 1_000_000) {
      throw new IllegalArgumentException(
          "timeout must be at least 1 ms, but was " + Words.duration(timeout));
    }
    Inputs.within("prepaid", prepaid, 0, Integer.MAX_VALUE);
    Inputs.within("processes", processes, 1, Integer.MAX_VALUE);
    requireNonNull(whenUnavailable, "whenUnavailable must not be null");
  }

  public static LimitOptions defaults() {
    return new LimitOptions(Duration.ofNanos(Timing.PATIENCE_NANOS), 0, Fallback.THROW, 1);
  }

  public LimitOptions timeout(Duration timeout) {
    return new LimitOptions(timeout, prepaid, whenUnavailable, processes);
  }

  /**
   * Lets a process take up to {@code batch} permits ahead for a busy key, and spend them with no
   * round trip. They are charged when taken, and lapse if not spent within 2 s.
   */
  public LimitOptions prepaid(int batch) {
    return new LimitOptions(timeout, batch, whenUnavailable, processes);
  }

  public LimitOptions allowWhenUnavailable() {
    return new LimitOptions(timeout, prepaid, Fallback.ALLOW, 1);
  }

  public LimitOptions refuseWhenUnavailable() {
    return new LimitOptions(timeout, prepaid, Fallback.REFUSE, 1);
  }

  /** While Redis is unavailable, each of that many processes admits its share of every rate. */
  public LimitOptions shareWhenUnavailable(int processes) {
    return new LimitOptions(timeout, prepaid, Fallback.LOCAL_SHARE, processes);
  }
}
