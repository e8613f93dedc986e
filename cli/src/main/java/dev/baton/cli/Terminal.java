package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.internal.Messages;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** What people read. Users' text is escaped here, so that it cannot drive the terminal. */
final class Terminal {
  static final PrintWriter OUT =
      new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
  private static final PrintWriter ERR = new PrintWriter(System.err, true, UTF_8);

  /** A longer cell pushes its own row out, and no other. */
  private static final int WIDEST_COLUMN = 48;

  private Terminal() {}

  static void say(String line) {
    OUT.println(Messages.plain(line));
  }

  static void complain(@Nullable String message) {
    ERR.println("baton: " + Messages.plain(String.valueOf(message)));
  }

  static void table(List<List<String>> rows) {
    List<List<String>> plain =
        rows.stream().map(row -> row.stream().map(Messages::plain).toList()).toList();
    int[] widths = new int[plain.get(0).size()];
    for (List<String> row : plain) {
      Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(WIDEST_COLUMN, width(row.get(i)))));
    }
    for (List<String> row : plain) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(row.get(i)).append(" ".repeat(2 + Math.max(0, widths[i] - width(row.get(i)))));
      }
      OUT.println(line.toString().stripTrailing());
    }
  }

  private static int width(String cell) {
    return cell.getBytes(UTF_8).length == cell.length()
        ? cell.length()
        : Ansi.OFF.text(cell.replace('|', '!')).getCJKAdjustedLength(); // "@|" would be markup.
  }

  /** As in {@code 340 ms}, {@code 47 s}, {@code 12 min} or {@code 3 h 5 min}. */
  static String age(Duration age) {
    if (age.toMinutes() < 2) {
      return Messages.duration(age.truncatedTo(ChronoUnit.MILLIS));
    }
    return (age.toHours() > 0 ? age.toHours() + " h " : "") + age.toMinutesPart() + " min";
  }
}
