package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.BatonException;
import dev.baton.LockTimeoutException;
import dev.baton.engine.Futures;
import dev.baton.engine.PoolFuture;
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
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/*
 * A wait for Baton's lock and then for the old library's key, so that of all Baton's callers only
 * one polls for that key. As in Wait, "busy" is an answer from Redis, and silence is "unavailable".
 */
final class BridgedWait extends SteppedWait {
  private final Demand demand;
  private final Bridge bridge;
  private volatile @Nullable TableLease latest;

  BridgedWait(Locks locks, Demand demand, Bridge bridge, long waitNanos, PoolFuture<Lease> result) {
    super(locks, waitNanos, result);
    this.demand = demand;
    this.bridge = bridge;
  }

  @Override
  void firstStep() {
    new Attempt().queue();
  }

  @Override
  void discardHolds() {
    Leases.discard(latest);
  }

  /** Blocks until the wait has ended. See {@link Styles#take}. */
  @Nullable Lease block(Manner manner) {
    start();
    try {
      return awaitResult(manner);
    } catch (CompletionException e) {
      if (e.getCause() instanceof LockTimeoutException && !manner.insists()) {
        return null;
      }
      if (e.getCause() instanceof BatonException failure) {
        failure.fillInStackTrace(); // It was made on another thread.
        throw failure;
      }
      throw e;
    } catch (Throwable e) {
      discard();
      throw e;
    }
  }

  private @Nullable Lease awaitResult(Manner manner) {
    long limitNanos = startNanos + waitNanos + Timing.PATIENCE_NANOS;
    if (!manner.interruptible()) {
      Futures.endsBy(result, limitNanos);
    } else if (isInterruptedBefore(limitNanos) && result.cancel(false)) {
      return null;
    }
    // The steps end the wait by themselves, but a blocked caller does not count on the clock.
    if (!Futures.endsBy(result, System.nanoTime() + LEAST_PATIENCE_NANOS * 4 / 3)
        && result.cancel(false)) {
      throw locks.shards.of(demand.name).route.unavailable(waited());
    }
    return result.join();
  }

  private boolean isInterruptedBefore(long deadlineNanos) {
    try {
      result.get(deadlineNanos - System.nanoTime(), NANOSECONDS);
      return false;
    } catch (ExecutionException | TimeoutException ended) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }

  private String waited() {
    long nanos = Math.min(waitNanos, System.nanoTime() - startNanos);
    return "waited " + Words.nanos(nanos) + " for " + demand;
  }

  /** One hold of Baton's lock. If it ends before the old key is had, the wait makes another. */
  private final class Attempt extends LossListener {
    private final TableLease lease = new TableLease(locks, demand, bridge);
    private final OldKey oldKey = requireNonNull(lease.oldKey);
    private volatile CompletableFuture<?> step = new CompletableFuture<>();

    void queue() {
      latest = lease;
      PoolFuture<Lease> own = locks.threads.internalFuture();
      new Wait(locks, lease, leftNanos()).start(own);
      await(own, Wait.ENDLESS_NANOS, () -> queued(own));
    }

    private void queued(CompletableFuture<Lease> own) {
      if (own.isCompletedExceptionally()) {
        fail(failureOf(own));
      } else {
        lease.onLost(this);
        take();
      }
    }

    @Override
    public void accept(LossReason reason) {
      step.cancel(false);
      finish();
    }

    /** Like {@code await}, but there is no more point once Baton's lock is lost. */
    private void awaitWhileHeld(CompletableFuture<?> awaited, long nanos, Runnable next) {
      step = awaited;
      await(awaited, nanos, next);
      if (!lease.isHeld()) {
        awaited.cancel(false);
      }
    }

    private void take() {
      Parcel take = oldKey.take();
      awaitWhileHeld(
          take.answer, Math.max(LEAST_PATIENCE_NANOS, patienceNanos()), () -> answered(take));
    }

    private void answered(Parcel take) {
      boolean stale = System.nanoTime() - take.madeNanos > locks.timing.trustNanos() / 2;
      if (result.isDone()) {
        Leases.abandon(lease);
      } else if (!lease.isHeld() && (leftNanos() > 0 || isClosed())) {
        startOver();
      } else if (take.answer.isCancelled() || !lease.isHeld()) {
        giveUp(oldKey.unavailable(waited()), 0);
      } else if (take.answer.isCompletedExceptionally()) {
        Throwable cause = take.answer.handle((answer, failure) -> failure).join();
        giveUp(cannotTake(cause.getMessage(), cause), patienceNanos());
      } else if (!OldKey.isOurs(take)) {
        busy();
      } else if (!stale) {
        oldKey.keep(take);
        grant(lease);
      } else if (patienceNanos() > 0) {
        take();
      } else {
        giveUp(oldKey.unavailable(waited()), 0);
      }
    }

    private void busy() {
      long leftNanos = leftNanos();
      if (leftNanos > 0) {
        awaitWhileHeld(
            new CompletableFuture<>(), Math.min(leftNanos, Timing.TICK_NANOS), this::paused);
      } else {
        giveUp(new LockTimeoutException(waited() + "; " + oldKey + " is taken"), patienceNanos());
      }
    }

    private void paused() {
      if (result.isDone()) {
        Leases.abandon(lease);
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
      Leases.abandon(lease);
      try {
        new Attempt().queue();
      } catch (IllegalStateException closed) {
        fail(cannotTake("Baton was closed", closed));
      }
    }

    private BatonException cannotTake(@Nullable String why, Throwable cause) {
      return new BatonException("cannot take " + demand + ": " + why, cause);
    }

    /** Gives Baton's lock back first, so that a caller who tries again does not meet itself. */
    private void giveUp(BatonException failure, long patienceNanos) {
      await(Leases.giveBack(lease), patienceNanos, () -> fail(failure));
    }
  }
}
