package dev.baton.engine.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** The monotonic clock, and the one way in which a caller waits for a reply. */
@FunctionalInterface
public interface Ticker {
  Ticker SYSTEM = System::nanoTime;

  /** In nanoseconds, from no particular origin. */
  long now();

  /** Returns whether the future has ended, in any way, in time. Keeps the interrupt flag. */
  default boolean await(Future<?> future, long deadlineNanos, boolean interruptible) {
    boolean interrupted = false;
    for (long left; !future.isDone() && (left = deadlineNanos - now()) > 0; ) {
      try {
        future.get(left, NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
        if (interruptible) {
          break;
        }
      } catch (ExecutionException | CancellationException | TimeoutException ended) {
        break;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return future.isDone();
  }

  /** For a short wait, which an interrupt does not end. */
  default boolean await(Future<?> future, long deadlineNanos) {
    return await(future, deadlineNanos, false);
  }

  default void sleep(long nanos) {
    await(new CompletableFuture<>(), now() + nanos);
  }
}
