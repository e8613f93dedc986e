package dev.baton.limit;

import static java.util.Objects.requireNonNull;

import dev.baton.internal.Durations;
import dev.baton.internal.Inputs;
import dev.baton.internal.Messages;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * So many permits in so much time, and how they are counted.
 *
 * @param permits from 1 to 10^15
 * @param period from 1 ms to 366 days, in whole microseconds
 * @param burst the most that can be taken at once; only a token bucket's may differ from its
 *     permits
 */
public record Rate(Algorithm algorithm, long permits, Duration period, long burst) {
  private static final long MAX_PERMITS = 1_000_000_000_000_000L;
  private static final Duration LONGEST_PERIOD = Duration.ofDays(366);
  private static final Duration LONGEST_REFILL = Duration.ofDays(3660);
  private static final Pattern TEXT = Pattern.compile("(?is)(.*?)(?:/|\\sper\\s)(.*)");

  /** How permits come back. */
  public enum Algorithm {
    /** Evenly, one at a time. */
    TOKEN_BUCKET,
    /** All at once, a period after the first was taken. */
    FIXED_WINDOW,
    /** Each a period after it was taken. */
    SLIDING_WINDOW
  }

  public Rate {
    requireNonNull(algorithm, "algorithm must not be null");
    Inputs.within("permits", permits, 1, MAX_PERMITS);
    Inputs.within("burst", burst, 1, MAX_PERMITS);
    if (requireNonNull(period, "period must not be null").compareTo(Duration.ofMillis(1)) < 0
        || period.compareTo(LONGEST_PERIOD) > 0) {
      throw new IllegalArgumentException(
          "period must be from 1 ms to 366 days, but was " + Messages.duration(period));
    }
    if (!period.truncatedTo(ChronoUnit.MICROS).equals(period)) {
      throw new IllegalArgumentException("period must be whole microseconds, but was " + period);
    }
    if (algorithm != Algorithm.TOKEN_BUCKET && burst != permits) {
      throw new IllegalArgumentException("only a token bucket has a burst of its own");
    }
    if ((double) burst / permits * period.toMillis() > LONGEST_REFILL.toMillis()) {
      throw new IllegalArgumentException(
          "a burst of " + burst + " would take over 10 years to refill");
    }
  }

  /** A token bucket whose burst equals {@code permits}. */
  public static Rate of(long permits, Duration period) {
    return new Rate(Algorithm.TOKEN_BUCKET, permits, period, permits);
  }

  /** At most {@code permits} in a window that opens with the first hit. */
  public static Rate fixedWindow(long permits, Duration period) {
    return new Rate(Algorithm.FIXED_WINDOW, permits, period, permits);
  }

  /** At most {@code permits} in any stretch of that length. */
  public static Rate slidingWindow(long permits, Duration period) {
    return new Rate(Algorithm.SLIDING_WINDOW, permits, period, permits);
  }

  /**
   * Reads a token bucket such as {@code 100/s}, {@code 5/10s}, {@code 1000 / 1 Hour} or {@code
   * 5/PT10S}.
   */
  public static Rate parse(String text) {
    Matcher parts =
        TEXT.matcher(Durations.normalize(requireNonNull(text, "rate must not be null")));
    try {
      if (!parts.matches()) {
        throw new IllegalArgumentException("it needs permits, a slash and a period, as in 5/10s");
      }
      String permits = parts.group(1).strip().replace("_", "");
      if (!permits.matches("[+-]?\\d{1,18}")) {
        throw new IllegalArgumentException("the permits must be a whole number, in plain digits");
      }
      String period = parts.group(2).strip();
      return of(
          Long.parseLong(permits),
          Durations.parse(period.matches("\\p{L}+") ? "1" + period : period));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "bad rate " + Messages.quoted(text) + ": " + e.getMessage(), e);
    }
  }

  /** This token bucket, with room for {@code burst} permits. */
  public Rate withBurst(long burst) {
    return new Rate(algorithm, permits, period, burst);
  }
}
