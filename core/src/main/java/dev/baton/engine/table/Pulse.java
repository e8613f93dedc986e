package dev.baton.engine.table;

import dev.baton.engine.Timing;

/** Decides when a batch has to leave although no operation is waiting. */
final class Pulse {
  private final Timing timing;
  private long beatNanos;
  private long heartbeatNanos;

  /** Whether the next batch leaves even if it is empty. */
  boolean beatDue;

  /** Whether it also tests the subscription. */
  boolean echoDue;

  Pulse(Timing timing, long now) {
    this.timing = timing;
    this.beatNanos = now;
    this.heartbeatNanos = now;
  }

  /**
   * @param expectant whether there may be news to fetch, which is worth a poll
   * @param eager whether it is worth a batch at every tick
   */
  void tick(long now, boolean expectant, boolean eager, boolean echoes) {
    boolean heartbeat = now - heartbeatNanos >= timing.heartbeatNanos();
    boolean poll = expectant && now - beatNanos + Timing.TICK_NANOS >= timing.pollNanos();
    if (heartbeat || poll || eager) {
      beatDue = true;
      beatNanos = now;
    }
    if (heartbeat) {
      echoDue = echoes;
      heartbeatNanos = now;
    }
  }
}
