package dev.baton.engine.runtime;

import java.lang.System.Logger.Level;

/** Runs the tasks of Baton's own threads, so that nothing which they throw ends a thread. */
final class TaskRunner {
  static final System.Logger LOG = System.getLogger("dev.baton");

  // Initialised early, since a class whose initialiser meets a full heap is unusable for good.
  private static final Level WARNING = Level.WARNING;

  final Ticker ticker;
  private volatile long nextReportNanos;

  TaskRunner(Ticker ticker) {
    this.ticker = ticker;
    this.nextReportNanos = ticker.now();
  }

  /** Never throws. Returns false if the task has to run again, because of an Error. */
  boolean attempt(Runnable task) {
    try {
      task.run();
      return true;
    } catch (Throwable e) {
      report(e);
      return !(e instanceof Error);
    }
  }

  /** Never throws. It logs at most once a second, since a task may fail at every tick. */
  void report(Throwable thrown) {
    try {
      long now = ticker.now();
      if (now - nextReportNanos >= 0) {
        nextReportNanos = now + 1_000_000_000;
        LOG.log(WARNING, "Unexpected failure on " + Thread.currentThread().getName(), thrown);
      }
    } catch (Throwable e) {
      // There is nowhere else to say it.
    }
  }
}
