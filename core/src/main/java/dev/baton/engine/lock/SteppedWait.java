package dev.baton.engine.lock;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.BatonException;
import dev.baton.LockTimeoutException;
import dev.baton.engine.runtime.BatonThread;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/*
 * A wait that is made of several, as one chain of steps. A caller who blocks runs them itself. For a
 * future they run on the internal pool.
 *
 * I1. Whatever ends the wait cancels what is awaited, and the next step gives back what was taken.
 * I2. A step runs once. If it throws, all that was taken is discarded and the wait fails.
 * I3. A future swallows an Error in its stages, so the timer also looks whether a step is due.
 */
public abstract class SteppedWait implements LockWait {
  /** For one more round trip when the wait's own grace is used up. It fits the promised 2 s. */
  protected static final long MIN_GRACE_NANOS = Timing.GRACE_NANOS / 5;

  private static final long CHECK_NANOS = SECONDS.toNanos(1);

  protected final Scheduler scheduler;
  protected final long waitNanos;
  protected final long startNanos;
  private volatile @Nullable Step step;
  private volatile boolean withdrawn;
  private volatile boolean discarded;

  // For a future.
  private @Nullable PoolFuture<? super ManagedLease> result;

  // For a caller who blocks.
  private boolean interruptible;
  private @Nullable ManagedLease granted;
  private @Nullable RuntimeException failure;

  protected SteppedWait(Scheduler scheduler, long waitNanos) {
    this.scheduler = scheduler;
    this.waitNanos = waitNanos;
    this.startNanos = scheduler.now();
  }

  /** Runs on the caller's thread. */
  protected abstract void firstStep();

  /** Discards every hold and request so far. Never throws. */
  protected abstract void discardHolds();

  @Override
  public final @Nullable ManagedLease block(AcquireMode mode) {
    interruptible = mode.interruptible();
    try {
      firstStep();
      for (Step due; (due = step) != null; due.next.run()) {
        step = null;
        scheduler.await(due.awaited, due.deadlineNanos, interruptible);
        withdrawn |= interruptible && Thread.currentThread().isInterrupted();
        due.awaited.cancel(false);
      }
    } catch (Throwable e) {
      discard();
      throw e;
    }
    if (failure == null
        || withdrawn
        || (failure instanceof LockTimeoutException && !mode.throwsIfBusy())) {
      return granted;
    }
    failure.fillInStackTrace(); // It may have been made on another thread.
    throw failure;
  }

  @Override
  public final void start(PoolFuture<? super ManagedLease> result) {
    this.result = result;
    try {
      var unused = result.whenComplete((lease, thrown) -> withdraw());
      firstStep();
    } catch (Throwable e) {
      discard();
      throw e;
    }
  }

  private void withdraw() {
    withdrawn = true;
    Step due = step;
    if (due != null) {
      due.awaited.cancel(false);
    }
  }

  @Override
  public final void discard() {
    discarded = true;
    discardHolds();
  }

  /** Whether the caller has stopped waiting. */
  protected final boolean isWithdrawn() {
    return withdrawn;
  }

  protected final long leftNanos() {
    return waitNanos == QueueWait.ENDLESS_NANOS
        ? waitNanos
        : Math.max(0, startNanos + waitNanos - scheduler.now());
  }

  /** How long the store has left to answer, after the wait itself has run out. */
  protected final long graceNanos() {
    return startNanos + waitNanos + Timing.GRACE_NANOS - scheduler.now();
  }

  /** Runs a wait of its own, in the same way as this one. It is cancelled by an interrupt. */
  protected final CompletableFuture<ManagedLease> run(LockWait wait) {
    PoolFuture<ManagedLease> future = scheduler.internalFuture();
    if (result != null) {
      wait.start(future);
      return future;
    }
    try {
      ManagedLease lease = wait.block(interruptible ? AcquireMode.ENTER : AcquireMode.LOCK);
      var unused = lease == null ? future.cancel(false) : future.complete(lease);
    } catch (BatonException e) {
      future.completeExceptionally(e);
    }
    return future;
  }

  /** Runs {@code next} once {@code awaited} is done. After {@code nanos}, it cancels that. */
  protected final void await(CompletableFuture<?> awaited, long nanos, Runnable next) {
    boolean isFirst = step == null;
    Step due = new Step(awaited, scheduler.now() + nanos, next);
    step = due;
    if (withdrawn) {
      awaited.cancel(false);
    }
    if (result != null && isFirst && awaited.isCompletedExceptionally()) {
      next.run(); // A call past the limit fails on the spot, since such calls can outrun the pools.
    } else if (result != null) {
      due.check();
      var unused = awaited.whenComplete((value, thrown) -> scheduler.internal(due));
    }
  }

  protected final void grant(ManagedLease lease) {
    granted = lease;
    if (result != null) {
      result.finish(() -> lease, unwanted -> lease.abandon());
    }
  }

  /** Ends the wait once {@code taken} is given back, so that the caller does not meet itself. */
  protected final void giveUp(ManagedLease taken, long nanos, @Nullable RuntimeException why) {
    CompletableFuture<?> givenBack = taken.giveBack();
    if (result == null) {
      scheduler.await(givenBack, scheduler.now() + nanos);
      failure = why;
    } else if (why != null) {
      await(givenBack, nanos, () -> fail(why));
    }
  }

  protected final void fail(RuntimeException why) {
    failure = why;
    if (result != null && !(Thread.currentThread() instanceof BatonThread)) {
      result.completeExceptionally(why);
    } else if (result != null) {
      result.finish(
          () -> {
            throw why;
          });
    }
  }

  private final class Step implements Runnable {
    final CompletableFuture<?> awaited;
    final long deadlineNanos;
    final Runnable next;
    private final AtomicBoolean begun = new AtomicBoolean();
    private volatile @Nullable Future<?> timer;
    private volatile @Nullable Throwable error;

    Step(CompletableFuture<?> awaited, long deadlineNanos, Runnable next) {
      this.awaited = awaited;
      this.deadlineNanos = deadlineNanos;
      this.next = next;
    }

    void check() {
      long leftNanos = deadlineNanos - scheduler.now();
      if (leftNanos <= 0) {
        awaited.cancel(false);
      }
      if (awaited.isDone()) {
        scheduler.internal(this);
      } else {
        timer = scheduler.after(Math.min(leftNanos, CHECK_NANOS), this::check);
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
