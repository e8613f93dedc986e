package dev.baton.limit;

import dev.baton.internal.Inputs;
import dev.baton.internal.Messages;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a limiter works. Immutable: {@code LimitOptions.defaults().prepaid(100)}. */
public final class LimitOptions {
  /** What a call does when Redis is unavailable. */
  public enum Fallback {
    THROW,
    ALLOW,
    REFUSE,
    LOCAL_SHARE
  }

  private final Duration timeout;
  private final int prepaid;
  private final Fallback whenUnavailable;
  private final int processes;
  private final @Nullable Duration waitForRedis;

  private LimitOptions(
      Duration timeout,
      int prepaid,
      Fallback whenUnavailable,
      int processes,
      @Nullable Duration waitForRedis) {
    if (Inputs.nanos("timeout", timeout) < 1_000_000) {
      throw new IllegalArgumentException(
          "timeout must be at least 1 ms, but was " + Messages.duration(timeout));
    }
    this.timeout = timeout;
    this.waitForRedis = waitForRedis;
    this.prepaid = (int) Inputs.within("prepaid", prepaid, 0, Integer.MAX_VALUE);
    this.whenUnavailable = whenUnavailable;
    this.processes = (int) Inputs.within("processes", processes, 1, Integer.MAX_VALUE);
  }

  /** Options that are exact and never guess. */
  public static LimitOptions defaults() {
    return new LimitOptions(Duration.ofMillis(1500), 0, Fallback.THROW, 1, null);
  }

  /** How long a call waits for Redis. */
  public LimitOptions timeout(Duration timeout) {
    return new LimitOptions(timeout, prepaid, whenUnavailable, processes, waitForRedis);
  }

  /**
   * Lets a process take up to {@code batch} permits ahead for a busy key, and spend them with no
   * round trip. They are charged when taken, and lapse if not spent within 2 s.
   */
  public LimitOptions prepaid(int batch) {
    return new LimitOptions(timeout, batch, whenUnavailable, processes, waitForRedis);
  }

  public LimitOptions allowWhenUnavailable() {
    return new LimitOptions(timeout, prepaid, Fallback.ALLOW, 1, waitForRedis);
  }

  public LimitOptions refuseWhenUnavailable() {
    return new LimitOptions(timeout, prepaid, Fallback.REFUSE, 1, waitForRedis);
  }

  /** While Redis is unavailable, each of that many processes admits its share of every rate. */
  public LimitOptions shareWhenUnavailable(int processes) {
    return new LimitOptions(timeout, prepaid, Fallback.LOCAL_SHARE, processes, waitForRedis);
  }

  /** Returns options with this in place of {@link dev.baton.Baton.Builder#waitForRedis}. */
  public LimitOptions waitForRedis(Duration limit) {
    var unused = Inputs.nanos("waitForRedis", limit);
    return new LimitOptions(timeout, prepaid, whenUnavailable, processes, limit);
  }

  public Optional<Duration> waitForRedis() {
    return Optional.ofNullable(waitForRedis);
  }

  public Duration timeout() {
    return timeout;
  }

  public int prepaid() {
    return prepaid;
  }

  public Fallback whenUnavailable() {
    return whenUnavailable;
  }

  /** Into how many shares {@link Fallback#LOCAL_SHARE} divides each rate. */
  public int processes() {
    return processes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LimitOptions that && values().equals(that.values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  private List<?> values() {
    return List.of(timeout, prepaid, whenUnavailable, processes, waitForRedis());
  }
}
