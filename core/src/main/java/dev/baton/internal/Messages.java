package dev.baton.internal;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** How messages write times and users' text. */
public final class Messages {
  private Messages() {}

  /** As in {@code 20 ms}, {@code 2.0 s} or {@code 47 s}. */
  public static String duration(Duration time) {
    double seconds = time.getSeconds() + time.getNano() / 1e9;
    double size = Math.abs(seconds);
    if (size >= 1) {
      return String.format(Locale.ROOT, size < 10 ? "%.1f s" : "%.0f s", seconds);
    }
    return size >= 1e-3 || size == 0 ? time.toMillis() + " ms" : time.toNanos() + " ns";
  }

  public static String nanos(long nanos) {
    return duration(Duration.ofNanos(nanos));
  }

  /** Whom a recovery awaits: {@code count} clients, of which the first have these labels. */
  public static String waitingFor(List<String> labels, int count) {
    if (count == 0) {
      return "No earlier client has returned to say who else was there";
    }
    List<String> first = labels.stream().limit(8).map(Messages::plain).toList();
    return "It ends sooner if these clients return: "
        + String.join(", ", first)
        + (count > first.size() ? " and " + (count - first.size()) + " more" : "");
  }

  public static String quoted(String text) {
    return '"' + plain(text).replace("\"", "\\\"") + '"';
  }

  /** Escapes what could forge a log line or drive a terminal. */
  public static String plain(String text) {
    StringBuilder plain = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      // From U+2028 come line breaks and, as from U+2066, marks that reorder the text around them.
      if (Character.isISOControl(c)
          || (c >= 0x2028 && c <= 0x202E)
          || (c >= 0x2066 && c <= 0x2069)) {
        plain.append(String.format("\\u%04x", (int) c));
      } else {
        plain.append(c);
      }
    }
    return plain.toString();
  }
}
