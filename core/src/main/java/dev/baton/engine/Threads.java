package dev.baton.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The threads of one Baton. The clock thread neither blocks nor runs users' code, so a loss is
 * noticed on time whatever Redis and the application are doing.
 */
public final class Threads implements AutoCloseable {
  public static final System.Logger LOG = System.getLogger("dev.baton");

  private final ScheduledThreadPoolExecutor clock =
      new ScheduledThreadPoolExecutor(
          1, task -> daemon("clock", task), new ThreadPoolExecutor.DiscardPolicy());

  // A listener may still be added to a lost lease after close, so this pool never refuses.
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          10,
          SECONDS,
          new SynchronousQueue<>(),
          task -> daemon("callback", task),
          (task, closed) -> daemon("callback", task).start());

  private final Queue<Runnable> backlog = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean workerOnItsWay = new AtomicBoolean();

  public final Naps naps = new Naps();

  public Threads() {
    clock.setRemoveOnCancelPolicy(true);
    every(Timing.TICK_NANOS, naps::wakeAll);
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
    return clock.schedule(() -> guarded(task), delayNanos, NANOSECONDS);
  }

  /** Cancels {@code future} on the clock thread, unless it is done in time. */
  public void cancelAfter(long delayNanos, CompletableFuture<?> future) {
    Future<?> timer = after(delayNanos, () -> future.cancel(false));
    var unused = future.whenComplete((value, failure) -> timer.cancel(false));
  }

  /** Runs {@code task} on the clock thread until close. */
  @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail, and close cancels it.
  public void every(long periodNanos, Runnable task) {
    clock.scheduleWithFixedDelay(() -> guarded(task), periodNanos, periodNanos, NANOSECONDS);
  }

  /**
   * Runs a task that may block. It never waits behind another, yet a burst of quick ones shares a
   * few threads: each worker calls the next before it starts a task, if any are left.
   */
  public void callback(Runnable task) {
    backlog.add(task);
    callWorker();
  }

  /** Runs a task of Baton's own that may block on I/O. */
  public void internal(Runnable task) {
    callback(task);
  }

  /** Where to go on from {@code future}: a call that was refused on the spot adds to no queue. */
  public Executor callbackUnlessFailed(CompletableFuture<?> future) {
    return future.isCompletedExceptionally() ? Runnable::run : this::callback;
  }

  private void callWorker() {
    if (!backlog.isEmpty() && workerOnItsWay.compareAndSet(false, true)) {
      try {
        workers.execute(this::work);
      } catch (OutOfMemoryError noThread) {
        workerOnItsWay.set(false);
        var unused = after(Timing.TICK_NANOS, this::callWorker);
      }
    }
  }

  private void work() {
    workerOnItsWay.set(false);
    for (Runnable task; (task = backlog.poll()) != null; ) {
      callWorker();
      guarded(task);
    }
  }

  private static void guarded(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      LOG.log(Level.WARNING, "A task on " + Thread.currentThread().getName() + " threw", e);
    }
  }

  @Override
  public void close() {
    naps.close();
    clock.shutdownNow();
    workers.shutdown();
  }
}
