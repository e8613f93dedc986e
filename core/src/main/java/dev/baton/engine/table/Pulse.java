package dev.baton.engine.table;

import dev.baton.engine.Timing;

/** Decides when a batch has to leave although no operation is waiting, and what else it does. */
final class Pulse {
  private final Timing timing;
  private long beatNanos;
  private long heartbeatNanos;
  private long readingsNanos;
  private long promptedNanos;
  private boolean wasListening;
  private boolean overdue;

  /** Whether the next batch leaves even if it is empty. */
  boolean beatDue;

  /** Whether it also tests the subscription. */
  boolean echoDue;

  /** Whether it carries readings, however recently one has. */
  boolean readingsDue;

  /** Whether no heartbeat has counted since the last was due. */
  boolean renewalDue;

  Pulse(Timing timing, long now) {
    this.timing = timing;
    this.beatNanos = now;
    this.heartbeatNanos = now;
    this.readingsNanos = now;
    this.promptedNanos = now - timing.pollNanos();
  }

  /** {@code expectant} is whether there may be news to fetch, which is worth a poll. */
  void tick(long now, boolean expectant, boolean sweeping, boolean listening, boolean echoes) {
    boolean heartbeat = now - heartbeatNanos >= timing.heartbeatNanos();
    // A subscription that breaks is the first sign of a restart, and a new one may have missed it.
    boolean mayHaveRestarted = listening != wasListening;
    boolean poll =
        (expectant || renewalDue || overdue)
            && now - beatNanos + Timing.TICK_NANOS >= timing.pollNanos();
    wasListening = listening;
    if (heartbeat || poll || mayHaveRestarted || sweeping || (expectant && !listening)) {
      beatDue = true;
      beatNanos = now;
    }
    if (heartbeat) {
      echoDue = echoes;
      renewalDue = true;
      heartbeatNanos = now;
    }
  }

  /** The table has said whether something is over by its clock, and awaits proof of that. */
  void heardOverdue(boolean isOverdue, long now) {
    if (isOverdue && !overdue && now - promptedNanos >= timing.pollNanos()) {
      beatDue = true;
      promptedNanos = now;
    }
    overdue = isOverdue;
  }

  /** Whether the batch that leaves now carries readings. A busy or idle client's mostly do not. */
  boolean takesReadings(boolean asksForLocks, long now) {
    boolean takes =
        readingsDue
            || (overdue && beatDue)
            || ((overdue || asksForLocks) && now - readingsNanos >= Timing.TICK_NANOS);
    if (takes) {
      readingsDue = false;
      readingsNanos = now;
    }
    return takes;
  }
}
