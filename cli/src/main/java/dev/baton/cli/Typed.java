package dev.baton.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.internal.Durations;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks on what was typed, which the JVM has decoded by the locale. */
final class Typed {
  private static final char UNDECODABLE = 0xFFFD;

  private Typed() {}

  /** A converter whose complaint is the parser's own. */
  static <T> ITypeConverter<T> with(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    };
  }

  static Duration duration(String text) {
    Duration duration = text.strip().equals("0") ? Duration.ZERO : Durations.parse(text);
    if (duration.isNegative()) {
      throw new IllegalArgumentException("it must not be negative");
    }
    return duration;
  }

  /** In another encoding, the same bytes would be another name, and so another lock. */
  static String name(String text) {
    if (text.matches("(?is)(redis|valkey)[\\w-]*://.*")) {
      throw new IllegalArgumentException("a Redis URI goes after --redis, or in BATON_REDIS");
    }
    String encoding = System.getProperty("sun.jnu.encoding");
    if (!UTF_8.name().equals(encoding) && !US_ASCII.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException(
          "a name beyond ASCII needs a UTF-8 locale, but this one is "
              + encoding
              + "; set LC_ALL=C.UTF-8");
    }
    return intact(text);
  }

  static String intact(String text) {
    if (text.indexOf(UNDECODABLE) >= 0) {
      throw new IllegalArgumentException(
          "an argument is not valid "
              + System.getProperty("sun.jnu.encoding")
              + ", the locale's encoding; write it in UTF-8 and set LC_ALL=C.UTF-8");
    }
    return text;
  }
}
