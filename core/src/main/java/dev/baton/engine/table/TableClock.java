package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.engine.runtime.Timing;
import java.nio.ByteBuffer;

/*
 * A table's clock, as this client has measured it. Redis's wall clock may step, so it never ends a
 * lease by itself. A client has to show readings: times that it has heard from the table, each with
 * its age on the monotonic clock. request.lua says what they prove.
 *
 * I1. The estimate is a time that the table has reached, or would have if its clock lost no time.
 *     It is sent with every batch, so the table's clock never stays behind it, in any history.
 * I2. Readings are in the table's order, and all from one history.
 */
final class TableClock {
  static final int READING_BYTES = 16;

  private static final int MAX_READINGS = 80;

  /**
   * The estimate runs a five-hundredth slow, to let a table that is ahead of the wall fall back.
   */
  private static final int DRIFT_DIVISOR = 500;

  private final long[] heardMicros = new long[MAX_READINGS + 1];
  private final long[] heardNanos = new long[MAX_READINGS + 1];
  private int readings;

  private volatile long offsetNanos;
  private volatile long wallAheadMicros;
  private long adjustedNanos;
  private long highestMicros;

  /** The estimate. Needs no monitor. */
  long micros(long now) {
    return NANOSECONDS.toMicros(now + offsetNanos);
  }

  /** Redis's wall clock, which may differ from the table's after a step. Needs no monitor. */
  long wallMicros(long now) {
    return micros(now) + wallAheadMicros;
  }

  /** No lower than any estimate so far, or 0 before the first. */
  long highestMicros(long now) {
    return highestMicros == 0 ? 0 : Math.max(highestMicros, micros(now));
  }

  void heardWall(long wallMicros, long tableMicros) {
    wallAheadMicros = wallMicros - tableMicros;
  }

  /** The leases are those of the table's sessions. */
  void heard(long micros, long now, long shortestLeaseNanos, long longestLeaseNanos) {
    long heardOffset = MICROSECONDS.toNanos(micros) - now;
    long carried = offsetNanos - (now - adjustedNanos) / DRIFT_DIVISOR;
    long highest = highestMicros(now);
    offsetNanos = highest > 0 && carried - heardOffset > 0 ? carried : heardOffset;
    highestMicros = Math.max(highest, micros);
    adjustedNanos = now;

    if (readings > 0 && micros <= heardMicros[readings - 1]) {
      return;
    }
    if (readings > 1 && now - heardNanos[readings - 2] < Timing.TICK_NANOS) {
      readings--;
    }
    heardMicros[readings] = micros;
    heardNanos[readings++] = now;
    while (readings > 1 && now - heardNanos[1] > longestLeaseNanos + longestLeaseNanos / 4) {
      remove(0);
    }
    if (readings > MAX_READINGS) {
      remove(leastMissed(now, shortestLeaseNanos));
    }
  }

  /** The reading whose neighbours are closest, relative to the times that it helps to prove. */
  private int leastMissed(long now, long shortestLeaseNanos) {
    int least = 1;
    double leastGap = Double.MAX_VALUE;
    for (int i = 1; i < readings - 1; i++) {
      long scale = Math.max(now - heardNanos[i], shortestLeaseNanos);
      double gap = (double) (heardNanos[i + 1] - heardNanos[i - 1]) / (double) scale;
      if (gap < leastGap) {
        least = i;
        leastGap = gap;
      }
    }
    return least;
  }

  private void remove(int index) {
    readings--;
    System.arraycopy(heardMicros, index + 1, heardMicros, index, readings - index);
    System.arraycopy(heardNanos, index + 1, heardNanos, index, readings - index);
  }

  /** The table may be another one now. */
  void forgetReadings() {
    readings = 0;
  }

  /** The readings that had been heard by that moment, with the ages that they had then. */
  byte[] readingsAt(long nanos) {
    int count = readings;
    while (count > 0 && heardNanos[count - 1] - nanos > 0) {
      count--;
    }
    ByteBuffer out = ByteBuffer.allocate(count * READING_BYTES);
    for (int i = 0; i < count; i++) {
      out.putDouble((double) heardMicros[i]);
      out.putDouble((double) NANOSECONDS.toMicros(nanos - heardNanos[i]));
    }
    return out.array();
  }
}
