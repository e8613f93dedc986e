package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lines that more than one caller has stood in. Their report rides on the polls that a client
 * with waiters sends anyway, so no acquire or release pays for it.
 */
final class Crowds {
  private static final int MOST_BYTES = 16 * 1024;

  private Set<Line> lines = new LinkedHashSet<>();
  private @Nullable Line asked;

  /** Whether Redis's copy of the report may be wrong by now. */
  boolean outdated;

  void add(Line line) {
    outdated = true;
    lines.add(line);
  }

  /** An operator wants to know about this one, so it goes first in a report that is cut short. */
  void feature(Line line) {
    add(line);
    asked = line;
  }

  void remove(Line line) {
    if (!lines.isEmpty()) {
      outdated |= lines.remove(line);
      asked = asked == line ? null : asked;
    }
  }

  void clear() {
    lines = new LinkedHashSet<>();
    asked = null;
  }

  /** Call it when a report may not have arrived, or Redis has lost it. */
  void resend() {
    outdated = true;
  }

  void fill(Batch batch, long now) {
    if (!outdated) {
      return;
    }
    outdated = false;
    ByteBuffer report = ByteBuffer.allocate(lines.isEmpty() ? 0 : MOST_BYTES);
    Iterator<Line> each = Stream.concat(Stream.ofNullable(asked), lines.stream()).iterator();
    while (each.hasNext()) {
      Line line = each.next();
      byte[] name = requireNonNull(line.place).demand.name.getBytes(UTF_8);
      if (report.remaining() < name.length + Crowd.SIZE) {
        outdated = true;
        break;
      }
      Hold holder = line.holder;
      Crowd crowd =
          holder == null
              ? new Crowd(line.waiting - 1, 0, 0)
              : new Crowd(line.waiting, holder.token, (now - holder.sinceNanos) / 1000);
      crowd.write(name, report);
      outdated |= line.waiting > 0;
    }
    batch.report(Arrays.copyOf(report.array(), report.position()));
    lines = lines.isEmpty() ? new LinkedHashSet<>() : lines; // A set never shrinks.
  }
}
