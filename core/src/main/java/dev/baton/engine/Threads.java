package dev.baton.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one Baton. The clock thread neither blocks nor runs users' code, so a loss is
 * noticed on time whatever Redis and the application are doing.
 *
 * <p>A task that throws an Error, such as for a full heap, is run again. So each has to be safe to
 * repeat.
 */
public final class Threads implements AutoCloseable {
  public static final System.Logger LOG = System.getLogger("dev.baton");

  // Initialised early, since a class whose initialiser meets a full heap is unusable for good.
  private static final Level WARNING = Level.WARNING;

  private static final long REPORT_NANOS = SECONDS.toNanos(1);
  private static volatile long nextReportNanos = System.nanoTime();

  private final Clock clock = new Clock();
  private final Pool callbacks = new Pool("callback");

  public final Naps naps = new Naps();

  public Threads() {
    every(Timing.TICK_NANOS, callbacks::callWorker);
    try {
      clock.start();
      naps.start();
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  public static void logSafely(Level level, String message, Throwable e) {
    LOG.log(level, message, e);
  }

  public static Thread daemon(String role, Runnable task) {
    Thread thread = new Thread(null, task, "baton-" + role, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Runs {@code task} once on the clock thread. */
  public Future<?> after(long delayNanos, Runnable task) {
    return clock.after(delayNanos, task);
  }

  /** Cancels {@code future} on the clock thread, unless it is done in time. */
  public void cancelAfter(long delayNanos, CompletableFuture<?> future) {
    Future<?> timer = after(delayNanos, () -> future.cancel(false));
    var unused = future.whenComplete((value, failure) -> timer.cancel(false));
  }

  /** Runs {@code task} on the clock thread until close. */
  public void every(long periodNanos, Runnable task) {
    clock.every(periodNanos, task);
  }

  /** Runs a task that may block. */
  public void callback(Runnable task) {
    callbacks.execute(task);
  }

  /** Runs a task of Baton's own that may block on I/O. */
  public void internal(Runnable task) {
    callback(task);
  }

  /** Where to go on from {@code future}: a call that was refused on the spot adds to no queue. */
  public Executor callbackUnlessFailed(CompletableFuture<?> future) {
    return future.isCompletedExceptionally() ? Runnable::run : this::callback;
  }

  /**
   * Never throws. Its caller still may, as it makes the message: even a literal, the first time.
   */
  public static void logSafely(Level level, String message, @Nullable Throwable thrown) {
    try {
      LOG.log(level, message, thrown);
    } catch (Throwable e) {
      // There is nowhere else to say it.
    }
  }

  /** Never throws. It logs at most once a second, since a task may fail at every tick. */
  public static void report(Throwable thrown) {
    try {
      long now = System.nanoTime();
      if (now - nextReportNanos >= 0) {
        nextReportNanos = now + REPORT_NANOS;
        LOG.log(WARNING, "A task on " + Thread.currentThread().getName() + " threw", thrown);
      }
    } catch (Throwable e) {
      // There is nowhere else to say it.
    }
  }

  /** Never throws. Returns false if the task has to run again, because of an Error. */
  static boolean attempt(Runnable task) {
    try {
      task.run();
      return true;
    } catch (Throwable e) {
      report(e);
      return !(e instanceof Error);
    }
  }

  @Override
  public void close() {
    naps.close();
    clock.close();
    callbacks.close();
  }
}
