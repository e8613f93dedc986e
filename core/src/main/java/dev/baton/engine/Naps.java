package dev.baton.engine;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/*
 * Parking with a time-out sets and cancels a kernel timer, which costs a tenth of a whole call. So a
 * caller first naps with none, and the clock thread's next tick wakes the few who are still waiting.
 *
 * I1. Every nap ends by the next tick, or at close.
 */
public final class Naps {
  private static final class Nap {
    @Nullable Thread thread = Thread.currentThread(); // A stale read only wakes it needlessly.
    @Nullable Nap earlier;
  }

  private final AtomicReference<@Nullable Nap> latest = new AtomicReference<>();
  private volatile boolean closed;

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

  void wakeAll() {
    for (Nap nap = latest.getAndSet(null); nap != null; nap = nap.earlier) {
      LockSupport.unpark(nap.thread);
    }
  }

  void close() {
    closed = true;
    wakeAll();
  }
}
