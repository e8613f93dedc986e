package dev.baton.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one Baton. The clock thread neither blocks nor runs users' code, so a loss is
 * noticed on time whatever Redis and the application are doing.
 *
 * <p>Baton's own tasks, users' stages and users' loss listeners each have a pool, so that none of
 * them can hold up the others.
 *
 * <p>A task that throws an Error, such as for a full heap, is run again. So each has to be safe to
 * repeat.
 */
public final class Threads implements AutoCloseable {
  public static final System.Logger LOG = System.getLogger("dev.baton");

  // Initialised early, since a class whose initialiser meets a full heap is unusable for good.
  private static final Level WARNING = Level.WARNING;

  private static final int MAX_WORKERS = 256;
  private static final long REPORT_NANOS = SECONDS.toNanos(1);
  private static volatile long nextReportNanos = System.nanoTime();

  private final Clock clock = new Clock();
  private final Pool internal = new Pool("internal", MAX_WORKERS);
  private final Pool listeners = new Pool("listener", MAX_WORKERS);
  private final Pool callbacks = new Pool("callback", MAX_WORKERS);

  /** For the futures that callbacks ask for, and so may be waiting for. */
  private final Pool reserve = new Pool("callback", MAX_WORKERS / 8);

  private final Pool[] pools = {internal, listeners, callbacks, reserve};

  public final Naps naps = new Naps();

  public Threads() {
    for (Pool pool : pools) {
      every(Timing.TICK_NANOS, pool::callWorker);
    }
    try {
      clock.start();
      naps.start();
    } catch (Throwable e) {
      close();
      throw e;
    }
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

  /** Runs users' code, which may block. */
  public void callback(Runnable task) {
    callbacks.execute(task);
  }

  /** Runs a user's {@code onLost} listener. */
  public void lossListener(Runnable task) {
    listeners.execute(task);
  }

  /** Runs a task of Baton's own that may block on I/O. Never users' code. */
  public void internal(Runnable task) {
    internal.execute(task);
  }

  /** A future to give to a user. */
  public <T extends @Nullable Object> PoolFuture<T> callbackFuture() {
    boolean nested = callbacks.ownsThisThread() || reserve.ownsThisThread();
    return new PoolFuture<>(callbacks, nested ? reserve : null, new CompletableFuture<>());
  }

  /** A future that no user may see. */
  public <T extends @Nullable Object> PoolFuture<T> internalFuture() {
    return new PoolFuture<>(internal, null, new CompletableFuture<>());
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
    for (Pool pool : pools) {
      pool.close();
    }
  }
}
