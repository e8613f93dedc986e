package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.store.WaiterReport;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Redis's copy of this client's {@link WaiterReport}s. It rides on the polls that a client with
 * waiters sends anyway, so no acquire or release pays for it.
 */
public final class WaiterReports {
  private static final int MAX_BYTES = 16 * 1024;

  /** In bytes, without the name. */
  private static final int SIZE = 22;

  private List<WaiterReport> reports = List.of();
  private long madeNanos;

  /** Whether Redis's copy may be wrong by now. */
  boolean outdated;

  void replace(List<WaiterReport> latest, long now) {
    outdated |= !withoutAges(latest).equals(withoutAges(reports));
    reports = latest;
    madeNanos = now;
  }

  /** Whoever reads a report adds its age. */
  private static List<WaiterReport> withoutAges(List<WaiterReport> reports) {
    return reports.stream()
        .map(each -> new WaiterReport(each.name(), each.hidden(), each.token(), 0))
        .toList();
  }

  void fill(Batch batch, long now) {
    if (outdated) {
      outdated = false;
      ByteBuffer out = ByteBuffer.allocate(reports.isEmpty() ? 0 : MAX_BYTES);
      for (WaiterReport report : reports) {
        byte[] name = report.name().getBytes(UTF_8);
        if (out.remaining() >= name.length + SIZE) {
          out.putShort((short) name.length).put(name).putInt(report.hidden());
          out.putLong(report.token()).putLong(report.ageMicros() + (now - madeNanos) / 1000);
        }
      }
      batch.addUnanswered('T', Arrays.copyOf(out.array(), out.position()));
    }
  }

  /** By the name of the lock. */
  public static Map<String, WaiterReport> read(ByteBuffer in) {
    Map<String, WaiterReport> reports = new HashMap<>();
    while (in.hasRemaining()) {
      byte[] bytes = new byte[in.getShort()];
      in.get(bytes);
      String name = new String(bytes, UTF_8);
      reports.put(name, new WaiterReport(name, in.getInt(), in.getLong(), in.getLong()));
    }
    return reports;
  }
}
