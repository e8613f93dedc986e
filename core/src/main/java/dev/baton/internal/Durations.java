package dev.baton.internal;

import static java.util.Map.entry;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a length of time as people type it: {@code 30s}, {@code 1.5 Hours} or {@code PT30S}. */
public final class Durations {
  private static final Pattern AMOUNT =
      Pattern.compile("([+-]?\\d{1,18}(?:\\.\\d{1,9})?)\\s*(\\p{L}*)");
  private static final Map<String, Duration> UNITS =
      Map.ofEntries(
          entry("ms|msecs?|millis|milliseconds?", Duration.ofMillis(1)),
          entry("s|secs?|seconds?", Duration.ofSeconds(1)),
          entry("m|mins?|minutes?", Duration.ofMinutes(1)),
          entry("h|hrs?|hours?", Duration.ofHours(1)),
          entry("d|days?", Duration.ofDays(1)),
          entry("w|weeks?", Duration.ofDays(7)));

  private Durations() {}

  /** Makes full-width characters and no-break spaces plain, and strips the ends. */
  public static String normalize(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKC).strip();
  }

  /** Throws {@link IllegalArgumentException} with the cause. */
  public static Duration parse(String typed) {
    String text = normalize(typed).toLowerCase(Locale.ROOT);
    Matcher amount = AMOUNT.matcher(text);
    try {
      if (!amount.matches()) {
        return Duration.parse(text);
      }
      BigDecimal unitNanos = BigDecimal.valueOf(unit(amount.group(2)).toNanos());
      return Duration.ofNanos(
          new BigDecimal(amount.group(1)).multiply(unitNanos).toBigInteger().longValueExact());
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          Messages.quoted(typed) + " is not a length of time such as 10s, 2m, 1h, 30d or PT10S", e);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(Messages.quoted(typed) + " is too long a time", e);
    }
  }

  private static Duration unit(String name) {
    for (Map.Entry<String, Duration> unit : UNITS.entrySet()) {
      if (name.matches(unit.getKey())) {
        return unit.getValue();
      }
    }
    if (name.matches("mo|months?|y|years?")) {
      throw new IllegalArgumentException("months and years vary in length; write days, as in 30d");
    }
    String problem =
        name.isEmpty() ? "the time needs a unit" : Messages.quoted(name) + " is not a unit";
    throw new IllegalArgumentException(problem + "; use ms, s, m, h, d or w");
  }
}
