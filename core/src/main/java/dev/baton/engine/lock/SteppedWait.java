package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.engine.PoolFuture;
import dev.baton.engine.Timing;
import dev.baton.lock.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/*
 * A wait that is made of several, as one chain of steps on the internal pool.
 *
 * I1. Whatever ends the wait cancels what is awaited, and the next step gives back what was taken.
 * I2. A step runs once. If it throws, all that was taken is discarded and the wait fails.
 * I3. A future swallows an Error in its stages, so the clock also looks whether a step is due.
 */
abstract class SteppedWait {
  /** For one more round trip when the wait's own patience is used up. It fits the promised 2 s. */
  static final long LEAST_PATIENCE_NANOS = Timing.PATIENCE_NANOS / 5;

  private static final long CHECK_NANOS = SECONDS.toNanos(1);

  final Locks locks;
  final long waitNanos;
  final long startNanos = System.nanoTime();
  final PoolFuture<Lease> result;

  private volatile @Nullable CompletableFuture<?> pending;
  private volatile @Nullable Throwable error;
  private volatile boolean discarded;

  SteppedWait(Locks locks, long waitNanos, PoolFuture<Lease> result) {
    this.locks = locks;
    this.waitNanos = waitNanos;
    this.result = result;
  }

  /** Runs on the caller's thread. */
  abstract void firstStep();

  /** Discards every hold and request so far. Never throws. */
  abstract void discardHolds();

  final void start() {
    try {
      var unused = result.whenComplete((lease, failure) -> cancelPending());
      firstStep();
    } catch (Throwable e) {
      discard();
      throw e;
    }
  }

  /** For a caller who will never look at the result. Never throws. */
  final void discard() {
    discarded = true;
    discardHolds();
  }

  private void cancelPending() {
    CompletableFuture<?> awaited = pending;
    if (awaited != null) {
      awaited.cancel(false);
    }
  }

  final boolean isFirstStep() {
    return pending == null;
  }

  final long leftNanos() {
    return waitNanos == Wait.ENDLESS_NANOS
        ? waitNanos
        : Math.max(0, startNanos + waitNanos - System.nanoTime());
  }

  final long patienceNanos() {
    return waitNanos == Wait.ENDLESS_NANOS
        ? locks.timing.leaseNanos()
        : startNanos + waitNanos + Timing.PATIENCE_NANOS - System.nanoTime();
  }

  /** Runs {@code next} once {@code awaited} is done. After {@code nanos}, it cancels that. */
  final void await(CompletableFuture<?> awaited, long nanos, Runnable next) {
    if (isFirstStep() && awaited.isCompletedExceptionally()) {
      // A call past the limit fails on the spot, since such calls can outrun the pools.
      result.completeExceptionally(failureOf(awaited));
      return;
    }
    pending = awaited;
    Step step = new Step(awaited, System.nanoTime() + nanos, next);
    step.check();
    var unused = awaited.whenComplete((value, failure) -> locks.threads.internal(step));
    if (result.isDone()) {
      awaited.cancel(false);
    }
  }

  final void grant(Lease lease) {
    result.finish(() -> lease, Leases::abandon);
  }

  final void fail(RuntimeException failure) {
    result.finish(
        () -> {
          throw failure;
        });
  }

  /** Only for a future that has failed. */
  static RuntimeException failureOf(CompletableFuture<?> future) {
    Throwable failure = requireNonNull(future.handle((value, thrown) -> thrown).join());
    return failure instanceof RuntimeException unchecked
        ? unchecked
        : new CompletionException(failure);
  }

  private final class Step implements Runnable {
    private final CompletableFuture<?> awaited;
    private final long deadlineNanos;
    private final Runnable next;
    private final AtomicBoolean begun = new AtomicBoolean();
    private volatile @Nullable Future<?> timer;

    Step(CompletableFuture<?> awaited, long deadlineNanos, Runnable next) {
      this.awaited = awaited;
      this.deadlineNanos = deadlineNanos;
      this.next = next;
    }

    void check() {
      long leftNanos = deadlineNanos - System.nanoTime();
      if (leftNanos <= 0) {
        awaited.cancel(false);
      }
      if (awaited.isDone()) {
        locks.threads.internal(this);
      } else {
        timer = locks.threads.after(Math.min(leftNanos, CHECK_NANOS), this::check);
      }
    }

    @Override
    public void run() {
      Future<?> checking = timer;
      if (checking != null) {
        checking.cancel(false);
      }
      try {
        if (!begun.getAndSet(true) && !discarded) {
          next.run();
        }
      } catch (Throwable e) {
        error = e;
        discarded = true;
      }
      if (discarded) {
        discardHolds();
        fail(new CompletionException(error));
      }
    }
  }
}
