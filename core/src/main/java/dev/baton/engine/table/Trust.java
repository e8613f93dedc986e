package dev.baton.engine.table;

import java.util.concurrent.atomic.AtomicLong;

/**
 * One unbroken stretch of time in which a client may rely on its holds. It ends by its deadline
 * alone: no thread has to run, and nothing is allocated. Once anyone has seen it ended, nothing
 * extends it.
 */
final class Trust {
  private static final long ENDED = Long.MIN_VALUE;

  static final Trust NONE = new Trust(ENDED);

  private final AtomicLong untilNanos;

  Trust(long untilNanos) {
    this.untilNanos = new AtomicLong(untilNanos);
  }

  boolean lasts(long now) {
    while (true) {
      long until = untilNanos.get();
      if (until != ENDED && now - until < 0) {
        return true;
      } else if (until == ENDED || untilNanos.compareAndSet(until, ENDED)) {
        return false;
      }
    }
  }

  long leftNanos(long now) {
    long until = untilNanos.get();
    return until == ENDED ? 0 : Math.max(0, until - now);
  }

  /** One thread at a time, and only if {@link #lasts} has just been true. */
  void extend(long until) {
    long before = untilNanos.get();
    if (before != ENDED && until - before > 0) {
      untilNanos.compareAndSet(before, until);
    }
  }

  void end() {
    untilNanos.set(ENDED);
  }
}
