package dev.baton.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** Short waits for Redis, which an interrupt does not cut off. */
public final class Futures {
  private Futures() {}

  /** Sleeps. Keeps the interrupt flag. */
  public static void pause(long nanos) {
    endsBy(new CompletableFuture<>(), System.nanoTime() + nanos);
  }

  /**
   * Returns whether the future has ended, in any way, by the deadline. Keeps the interrupt flag.
   */
  public static boolean endsBy(Future<?> future, long deadlineNanos) {
    boolean interrupted = false;
    for (long left; !future.isDone() && (left = deadlineNanos - System.nanoTime()) > 0; ) {
      try {
        future.get(left, NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | CancellationException | TimeoutException ended) {
        break;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return future.isDone();
  }
}
