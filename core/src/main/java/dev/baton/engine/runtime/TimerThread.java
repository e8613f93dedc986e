package dev.baton.engine.runtime;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/*
 * Timers on one thread. The JDK's scheduler allocates in order to wait and to repeat a task, so a
 * full heap costs it the task or the thread.
 *
 * I1. The loop allocates nothing, and nothing that a task throws ends it.
 * I2. A timer is removed only when it is cancelled, or has run without an Error.
 * I3. The loop wakes at least once a tick, and timers, however many, delay it by only one of them.
 */
final class TimerThread {
  private final class Periodic {
    final long periodNanos;
    final Runnable task;
    long dueNanos;

    Periodic(long periodNanos, Runnable task) {
      this.periodNanos = periodNanos;
      this.task = task;
      this.dueNanos = ticker.now() + periodNanos;
    }
  }

  /** It is done once it has run or was cancelled, and does not tell the two apart. */
  private final class Timer extends CompletableFuture<Boolean> {
    final long dueNanos;
    final long number;
    final Runnable task;

    Timer(long dueNanos, long number, Runnable task) {
      this.dueNanos = dueNanos;
      this.number = number;
      this.task = task;
    }

    @Override
    public boolean cancel(boolean interrupt) {
      synchronized (timers) {
        timers.remove(this);
      }
      return complete(true);
    }
  }

  private final TaskRunner runner;
  private final Ticker ticker;
  private final Thread thread = new BatonThread("timer", this::serve);
  private volatile Periodic[] periodic = {};
  private volatile boolean closed;

  // A tree, because it neither copies as it grows nor allocates as it shrinks. It guards the count.
  private final NavigableSet<Timer> timers = new TreeSet<>(TimerThread::compare);
  private long count;

  TimerThread(TaskRunner runner) {
    this.runner = runner;
    this.ticker = runner.ticker;
  }

  private static int compare(Timer one, Timer other) {
    long nanos = one.dueNanos - other.dueNanos;
    return Long.signum(nanos != 0 ? nanos : one.number - other.number);
  }

  void start() {
    thread.start();
  }

  Future<?> after(long delayNanos, Runnable task) {
    Timer timer;
    synchronized (timers) {
      timer = new Timer(ticker.now() + Math.max(0, delayNanos), count++, task);
      if (!closed) {
        timers.add(timer);
      }
    }
    if (delayNanos < Timing.TICK_NANOS) {
      LockSupport.unpark(thread);
    }
    return timer;
  }

  synchronized void every(long periodNanos, Runnable task) {
    Periodic[] more = Arrays.copyOf(periodic, periodic.length + 1);
    more[periodic.length] = new Periodic(periodNanos, task);
    periodic = more;
  }

  private void serve() {
    while (!closed) {
      try {
        long wakeNanos = runTimers(runPeriodic());
        Thread.interrupted();
        LockSupport.parkNanos(this, wakeNanos - ticker.now());
      } catch (Throwable e) {
        runner.report(e); // Code that runs for the first time allocates, as it is linked.
      }
    }
  }

  /** Returns when the next is due. */
  private long runPeriodic() {
    long wakeNanos = ticker.now() + Timing.TICK_NANOS;
    for (Periodic each : periodic) {
      if (ticker.now() - each.dueNanos >= 0) {
        runner.attempt(each.task);
        each.dueNanos = ticker.now() + each.periodNanos;
      }
      wakeNanos += Math.min(0, each.dueNanos - wakeNanos);
    }
    return wakeNanos;
  }

  /** Returns when to wake next, which is {@code wakeNanos} at the latest. */
  private long runTimers(long wakeNanos) {
    for (Timer timer = next(null); timer != null; timer = next(timer)) {
      if (timer.dueNanos - ticker.now() > 0) {
        return wakeNanos + Math.min(0, timer.dueNanos - wakeNanos);
      }
      if (runner.attempt(timer.task)) {
        timer.cancel(false);
      }
      if (ticker.now() - wakeNanos >= 0) {
        break;
      }
    }
    return wakeNanos;
  }

  private @Nullable Timer next(@Nullable Timer previous) {
    synchronized (timers) {
      return timers.isEmpty() ? null : previous == null ? timers.first() : timers.higher(previous);
    }
  }

  void close() {
    synchronized (timers) {
      closed = true;
      timers.clear();
    }
    LockSupport.unpark(thread);
  }
}
