package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.LockTimeoutException;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Parcel;
import dev.baton.engine.table.Demand;
import dev.baton.lock.Bridge;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.text.Words;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/*
 * A wait for Baton's lock and then for the old library's key, so that of all Baton's callers only
 * one polls for that key. As in Wait, "busy" is an answer from Redis, and silence is "unavailable".
 *
 * It is one chain of steps on the callback threads. Whatever ends the wait cancels the step that is
 * pending, and the step that follows gives back what was taken.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends up in `result`.
final class BridgedWait {
  /** For the old key when Baton's own answer came at the last moment. It fits the promised 2 s. */
  private static final long LEAST_PATIENCE_NANOS = Timing.PATIENCE_NANOS / 5;

  private final Locks locks;
  private final Demand demand;
  private final Bridge bridge;
  private final long waitNanos;
  private final long startNanos = System.nanoTime();
  private final CompletableFuture<Lease> result = new CompletableFuture<>();
  private volatile CompletableFuture<?> pending = new CompletableFuture<>();

  BridgedWait(Locks locks, Demand demand, Bridge bridge, long waitNanos) {
    this.locks = locks;
    this.demand = demand;
    this.bridge = bridge;
    this.waitNanos = waitNanos;
  }

  CompletableFuture<Lease> future() {
    result.whenComplete((lease, failure) -> pending.cancel(false));
    new Attempt().queue();
    return result;
  }

  /** Blocks until the wait has ended. See {@link Styles#take}. */
  @Nullable Lease block(Manner manner) {
    CompletableFuture<Lease> future = future();
    try {
      if (manner.interruptible() && isWithdrawnOnInterrupt(future)) {
        return null;
      }
      return future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof LockTimeoutException && !manner.insists()) {
        return null;
      }
      if (e.getCause() instanceof BatonException failure) {
        failure.fillInStackTrace(); // It was made on a callback thread.
        throw failure;
      }
      throw e;
    }
  }

  private static boolean isWithdrawnOnInterrupt(CompletableFuture<Lease> future) {
    try {
      future.get();
      return false;
    } catch (ExecutionException failed) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return future.cancel(false);
    }
  }

  private long leftNanos() {
    return AllLocks.left(waitNanos, startNanos);
  }

  private long patienceNanos() {
    return waitNanos == Wait.ENDLESS_NANOS
        ? locks.timing.leaseNanos()
        : startNanos + waitNanos + Timing.PATIENCE_NANOS - System.nanoTime();
  }

  private String waited() {
    long nanos = Math.min(waitNanos, System.nanoTime() - startNanos);
    return "waited " + Words.nanos(nanos) + " for " + demand;
  }

  /** One hold of Baton's lock. If it ends before the old key is had, the wait makes another. */
  private final class Attempt {
    private final TableLease lease = new TableLease(locks, demand, bridge);
    private final OldKey oldKey = requireNonNull(lease.oldKey);
    private volatile CompletableFuture<?> step = new CompletableFuture<>();

    void queue() {
      CompletableFuture<Lease> own = new Wait(locks, lease, leftNanos()).future();
      pending = own;
      own.whenCompleteAsync(
          (granted, failure) -> {
            if (failure != null) {
              result.completeExceptionally(failure);
            } else {
              lease.onLost(reason -> step.cancel(false));
              take();
            }
          },
          locks.threads.callbackUnlessFailed(own));
      if (result.isDone()) {
        own.cancel(false);
      }
    }

    /** Runs {@code next} once {@code awaited} is done, the time is up or there is no more point. */
    private void await(CompletableFuture<?> awaited, long nanos, Runnable next) {
      step = awaited;
      pending = awaited;
      locks.threads.cancelAfter(nanos, awaited);
      awaited.whenCompleteAsync((answer, failure) -> next.run(), locks.threads::callback);
      if (result.isDone() || !lease.isHeld()) {
        awaited.cancel(false);
      }
    }

    private void take() {
      Parcel take = oldKey.take();
      await(take.answer, Math.max(LEAST_PATIENCE_NANOS, patienceNanos()), () -> answered(take));
    }

    private void answered(Parcel take) {
      boolean stale = System.nanoTime() - take.madeNanos > locks.timing.trustNanos() / 2;
      if (result.isDone()) {
        lease.closeAsync();
      } else if (!lease.isHeld() && (leftNanos() > 0 || isClosed())) {
        startOver();
      } else if (take.answer.isCancelled() || !lease.isHeld()) {
        fail(oldKey.unavailable(waited()), 0);
      } else if (take.answer.isCompletedExceptionally()) {
        Throwable cause = take.answer.handle((answer, failure) -> failure).join();
        fail(cannotTake(cause.getMessage(), cause), patienceNanos());
      } else if (!OldKey.isOurs(take)) {
        busy();
      } else if (!stale) {
        grant(take);
      } else if (patienceNanos() > 0) {
        take();
      } else {
        fail(oldKey.unavailable(waited()), 0);
      }
    }

    private void grant(Parcel take) {
      oldKey.keep(take);
      if (!result.complete(lease)) {
        lease.closeAsync();
      }
    }

    private void busy() {
      long leftNanos = leftNanos();
      if (leftNanos > 0) {
        await(new CompletableFuture<>(), Math.min(leftNanos, Timing.TICK_NANOS), this::paused);
      } else {
        fail(new LockTimeoutException(waited() + "; " + oldKey + " is taken"), patienceNanos());
      }
    }

    private void paused() {
      if (result.isDone()) {
        lease.closeAsync();
      } else if (!lease.isHeld() || (demand.maxHoldNanos > 0 && leftNanos() > 0)) {
        startOver(); // A maxHold counts from Baton's grant, so waiting on would use it up.
      } else {
        take();
      }
    }

    private boolean isClosed() {
      return lease.hold.loss() == LossReason.CLOSED;
    }

    private void startOver() {
      lease.closeAsync();
      try {
        new Attempt().queue();
      } catch (IllegalStateException closed) {
        result.completeExceptionally(cannotTake("Baton was closed", closed));
      }
    }

    private BatonException cannotTake(@Nullable String why, Throwable cause) {
      return new BatonException("cannot take " + demand + ": " + why, cause);
    }

    /** Gives Baton's lock back first, so that a caller who tries again does not meet itself. */
    private void fail(BatonException failure, long patienceNanos) {
      CompletableFuture<Void> givenBack = lease.closeAsync().copy();
      locks.threads.cancelAfter(patienceNanos, givenBack);
      givenBack.whenCompleteAsync(
          (nothing, ignored) -> result.completeExceptionally(failure), locks.threads::callback);
    }
  }
}
