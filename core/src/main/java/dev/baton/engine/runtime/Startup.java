package dev.baton.engine.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.internal.Messages;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The first connection of an engine. Locks, generators and limiters can be made before it, so that
 * an application can wire itself up, and each of their calls asks here first.
 */
public final class Startup {
  private static final long RETRY_NANOS = MILLISECONDS.toNanos(250);

  private final Scheduler scheduler;

  /** Done once connecting has succeeded, or has been given up. */
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private volatile @Nullable BatonException failure = new RedisUnavailableException("it is trying");
  private volatile @Nullable Thread retrying;
  private volatile boolean closed;

  public Startup(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /**
   * Runs {@code connect}. With {@code retry}, it goes on in the background if the store is
   * unavailable. {@code disconnect} runs if it gives up, and has to be safe to repeat.
   */
  public void connect(Runnable connect, Runnable disconnect, boolean retry) {
    try {
      connect.run();
      failure = null;
      ended.complete(true);
    } catch (RuntimeException | Error e) {
      if (!(retry && e instanceof RedisUnavailableException unavailable)) {
        disconnect.run();
        if (e instanceof UnsafeServerException unsafe) {
          throw unsafe.forUsers();
        }
        throw e;
      }
      failure = unavailable;
      warn("Baton starts without Redis, and keeps trying: " + e.getMessage(), null);
      Thread thread = new BatonThread("connect", () -> retry(connect, disconnect));
      retrying = thread;
      thread.start();
    }
  }

  private void retry(Runnable connect, Runnable disconnect) {
    long startNanos = scheduler.now();
    while (!ended.isDone()) {
      try {
        LockSupport.parkNanos(RETRY_NANOS);
        attempt(connect, startNanos);
      } catch (Throwable e) {
        scheduler.report(e);
      }
    }
    if (failure != null || closed) {
      disconnect.run();
    }
  }

  private void attempt(Runnable connect, long startNanos) {
    try {
      if (!closed) {
        connect.run();
        failure = null;
        ended.complete(true);
        String time = Messages.nanos(scheduler.now() - startNanos);
        scheduler.log(Level.INFO, "Baton has connected to Redis after " + time, null);
      }
    } catch (UnsafeServerException e) {
      failure = e;
      ended.complete(false);
      scheduler.log(Level.ERROR, "Baton has stopped connecting: " + e.getMessage(), null);
    } catch (RuntimeException e) {
      BatonException cause =
          e instanceof BatonException known ? known : new BatonException("Baton threw " + e, e);
      if (!closed && cause.getClass() != requireNonNull(failure).getClass()) {
        warn("Baton cannot connect, and keeps trying: " + cause.getMessage(), cause.getCause());
      }
      failure = cause;
    }
  }

  private void warn(String message, @Nullable Throwable thrown) {
    scheduler.log(Level.WARNING, message, thrown);
  }

  public boolean isConnected() {
    return failure == null;
  }

  public boolean isClosed() {
    return closed;
  }

  /** Gives a first connection that is under way a moment, and throws if there is none. */
  public void await() {
    BatonException failed = await(Timing.GRACE_NANOS, false);
    if (failed != null) {
      throw failed;
    }
  }

  /** Waits for at most that long, and then returns the {@link #failure}. */
  public @Nullable BatonException await(long nanos, boolean interruptible) {
    if (!ended.isDone()) {
      scheduler.await(ended, scheduler.now() + Math.min(nanos, Timing.GRACE_NANOS), interruptible);
    }
    return failure();
  }

  /** The store has been reached, but connecting has to wait for this. */
  public void waitsFor(String reason) {
    failure = new RedisUnavailableException(reason);
  }

  /** Why a call cannot go ahead now, or null. Throws if the Baton is closed. */
  public @Nullable BatonException failure() {
    BatonException last = failure;
    if (closed) {
      throw Failures.closed();
    } else if (last instanceof UnsafeServerException unsafe) {
      return unsafe.forUsers();
    }
    return last == null
        ? null
        : Failures.wrap("Baton has yet to connect: " + last.getMessage(), last);
  }

  public void close() {
    closed = true;
    Thread thread = retrying;
    if (ended.complete(false) && thread != null) {
      thread.interrupt();
    }
  }
}
