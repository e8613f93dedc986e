package dev.baton.engine.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.LinkedList;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/*
 * Threads for tasks that may block. A burst of quick ones shares a few threads: one worker is called
 * at a time, and it calls the next before it starts a task, if any are left. A quarter of the
 * limit may start at once. Beyond that, one more starts whenever no task has been taken for 100 ms.
 *
 * I1. If execute() throws, the task was not queued. If it was, it runs until no Error cuts it short.
 * I2. A worker allocates nothing between tasks. One that could not be started is at the next tick.
 * I3. A closed pool still takes tasks, since a listener may be added to a lost lease after close.
 */
final class ThreadPool {
  private static final long IDLE_NANOS = SECONDS.toNanos(10);
  private static final long STALL_NANOS = MILLISECONDS.toNanos(100);

  final TaskRunner runner;
  private final String role;
  private final int maxWorkers;
  private volatile boolean closed;

  // Guarded by this.
  @SuppressWarnings("JdkObsolete") // An ArrayDeque that fails to grow loses its contents.
  private final Queue<Runnable> tasks = new LinkedList<>();

  private final ArrayList<Thread> idle = new ArrayList<>();
  private volatile @Nullable Thread called;
  private int workers;
  private long takenNanos;

  ThreadPool(String role, int maxWorkers, TaskRunner runner) {
    this.runner = runner;
    this.takenNanos = runner.ticker.now();
    this.role = role;
    this.maxWorkers = maxWorkers;
  }

  /** Returns whether the task is sure of a thread, even if all those before it block. */
  boolean execute(Runnable task) {
    boolean sure;
    synchronized (this) {
      sure = tasks.size() < idle.size() + Math.max(0, maxWorkers / 4 - workers);
      tasks.add(task);
    }
    callWorker();
    return sure;
  }

  /** Wakes no thread, which is cheaper for a task that will seldom be needed. */
  synchronized void executeAtNextTick(Runnable task) {
    tasks.add(task);
  }

  /** Never throws. The timer calls it too, at every tick. */
  void callWorker() {
    if (called != null) {
      return; // It will see the task, and a burst is spared the monitor.
    }
    Thread worker;
    synchronized (this) {
      if (tasks.isEmpty() || called != null) {
        return;
      }
      worker = idle.isEmpty() ? startWorker() : idle.remove(idle.size() - 1);
      called = worker;
    }
    LockSupport.unpark(worker);
  }

  private @Nullable Thread startWorker() {
    boolean stalled = runner.ticker.now() - takenNanos >= STALL_NANOS;
    if (workers >= (stalled ? maxWorkers : maxWorkers / 4)) {
      return null;
    }
    try {
      idle.ensureCapacity(workers + 1);
      Thread worker = new BatonThread(role, this::work, this);
      worker.start();
      workers++;
      return worker;
    } catch (Throwable noThread) {
      return null;
    }
  }

  private void work() {
    for (Runnable task = next(); task != null; task = next()) {
      callWorker();
      while (!runner.attempt(task) && !closed) {
        Thread.interrupted();
        LockSupport.parkNanos(this, Timing.TICK_NANOS);
      }
      task = null; // Or an idle worker would keep it from the collector.
    }
  }

  /** Waits for a task. Returns null when this worker is to end. */
  private @Nullable Runnable next() {
    Thread me = Thread.currentThread();
    long sinceNanos = runner.ticker.now();
    for (boolean parked = false; ; parked = true) {
      Thread.interrupted();
      synchronized (this) {
        if (me.equals(called)) {
          called = null;
        } else if (parked) {
          idle.remove(me);
        }
        Runnable task = tasks.poll();
        if (task != null) {
          takenNanos = runner.ticker.now();
          return task;
        } else if (closed || runner.ticker.now() - sinceNanos >= IDLE_NANOS) {
          workers--;
          return null;
        }
        idle.add(me);
      }
      LockSupport.parkNanos(this, sinceNanos + IDLE_NANOS - runner.ticker.now());
    }
  }

  synchronized void close() {
    closed = true;
    idle.forEach(LockSupport::unpark);
  }
}
