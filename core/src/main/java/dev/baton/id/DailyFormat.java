package dev.baton.id;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.internal.Inputs;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;

/**
 * How daily numbers are written: the prefix, the date, a hyphen and {@code width} digits.
 *
 * @param width from 1 to 18; a day that needs more digits is an error, so that all numbers sort
 */
public record DailyFormat(String prefix, int width) {
  public DailyFormat {
    requireNonNull(prefix, "prefix must not be null");
    Inputs.within("width", width, 1, 18);
  }

  /** No prefix and six digits, as in {@code 20270101-000123}. */
  public static DailyFormat defaults() {
    return new DailyFormat("", 6);
  }

  public DailyFormat prefix(String prefix) {
    return new DailyFormat(prefix, width);
  }

  public DailyFormat width(int width) {
    return new DailyFormat(prefix, width);
  }

  public String format(LocalDate date, long number) {
    String digits = Long.toString(Inputs.within("number", number, 1, Long.MAX_VALUE));
    if (digits.length() > width) {
      throw new BatonException(
          "the daily numbers of " + date + " are exhausted: a width of " + width + " is too small");
    }
    String day = DateTimeFormatter.BASIC_ISO_DATE.format(date);
    return prefix + day + "-" + "0".repeat(width - digits.length()) + digits;
  }
}
