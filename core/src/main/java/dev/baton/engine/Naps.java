package dev.baton.engine;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/*
 * Parking with a time-out sets and cancels a kernel timer, which costs a tenth of a whole call. So a
 * caller first naps with none, and once a tick a thread wakes the few who are still waiting.
 *
 * I1. Every nap ends by the next tick, or at close.
 * I2. That thread runs nothing else and allocates nothing, so no task or full heap can hold it up.
 */
public final class Naps {
  private static final class Nap {
    @Nullable Thread thread = Thread.currentThread(); // A stale read only wakes it needlessly.
    @Nullable Nap earlier;
  }

  private final AtomicReference<@Nullable Nap> latest = new AtomicReference<>();
  private final Thread waker = Threads.daemon("naps", this::serve);
  private volatile boolean closed;

  void start() {
    waker.start();
  }

  /** Like {@link LockSupport#parkNanos}, for the first wait of a call. It too may end early. */
  public void take(Object blocker, long nanos) {
    if (nanos < 2 * Timing.TICK_NANOS) {
      LockSupport.parkNanos(blocker, nanos);
      return;
    }
    Nap nap = new Nap();
    do {
      nap.earlier = latest.get();
    } while (!latest.compareAndSet(nap.earlier, nap));
    if (!closed) {
      LockSupport.park(blocker);
    }
    nap.thread = null;
  }

  private void serve() {
    Nap due = null;
    while (!closed || due != null || latest.get() != null) {
      try {
        Thread.interrupted();
        LockSupport.parkNanos(this, closed ? 0 : Timing.TICK_NANOS);
        for (due = due == null ? latest.getAndSet(null) : due; due != null; due = due.earlier) {
          LockSupport.unpark(due.thread);
        }
      } catch (Throwable e) {
        Threads.report(e); // Waking a virtual thread allocates.
      }
    }
  }

  void close() {
    closed = true;
    LockSupport.unpark(waker);
  }
}
