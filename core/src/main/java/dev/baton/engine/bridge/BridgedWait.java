package dev.baton.engine.bridge;

import dev.baton.BatonException;
import dev.baton.LockTimeoutException;
import dev.baton.engine.command.KeyCommand;
import dev.baton.engine.lock.HoldLease;
import dev.baton.engine.lock.LossListener;
import dev.baton.engine.lock.QueueWait;
import dev.baton.engine.lock.SteppedWait;
import dev.baton.engine.runtime.Failures;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.internal.Messages;
import dev.baton.lock.LossReason;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/*
 * A wait for Baton's lock and then for the old library's key, so that of all Baton's callers only
 * one polls for that key. Here too, "busy" is an answer from Redis, and silence is "unavailable".
 */
final class BridgedWait extends SteppedWait {
  private final LongFunction<QueueWait> waits;
  private final Function<HoldLease, BridgeKey> keys;
  private volatile @Nullable HoldLease latest;

  /** {@code keys} attaches the old key to a lease. */
  BridgedWait(
      Scheduler scheduler,
      long waitNanos,
      LongFunction<QueueWait> waits,
      Function<HoldLease, BridgeKey> keys) {
    super(scheduler, waitNanos);
    this.waits = waits;
    this.keys = keys;
  }

  @Override
  protected void firstStep() {
    new Attempt().queue();
  }

  @Override
  protected void discardHolds() {
    HoldLease lease = latest;
    if (lease != null) {
      lease.discard();
    }
  }

  /** One hold of Baton's lock. If it ends before the old key is had, the wait makes another. */
  private final class Attempt extends LossListener {
    private final QueueWait wait = waits.apply(leftNanos());
    private final HoldLease lease = wait.lease;
    private final BridgeKey key = keys.apply(lease);
    private final Timing timing = lease.shard.store.timing();
    private volatile CompletableFuture<?> step = new CompletableFuture<>();

    void queue() {
      latest = lease;
      CompletableFuture<?> own = run(wait);
      await(own, QueueWait.ENDLESS_NANOS, () -> queued(own));
    }

    private void queued(CompletableFuture<?> own) {
      if (own.isCompletedExceptionally()) {
        fail(Failures.of(own));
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

    private long graceToTake() {
      return waitNanos == QueueWait.ENDLESS_NANOS ? timing.leaseNanos() : graceNanos();
    }

    private void take() {
      KeyCommand take = key.take();
      awaitWhileHeld(take.answer, Math.max(MIN_GRACE_NANOS, graceToTake()), () -> answered(take));
    }

    private void answered(KeyCommand take) {
      boolean stale = scheduler.now() - take.madeNanos > timing.validityNanos() / 2;
      if (isWithdrawn()) {
        lease.abandon();
      } else if (!lease.isHeld() && (leftNanos() > 0 || lease.hold.loss() == LossReason.CLOSED)) {
        startOver();
      } else if (take.answer.isCancelled() || !lease.isHeld()) {
        giveUp(lease, 0, key.unavailable(waited()));
      } else if (take.answer.isCompletedExceptionally()) {
        RuntimeException cause = Failures.of(take.answer);
        giveUp(lease, graceToTake(), cannotTake(cause.getMessage(), cause));
      } else if (!BridgeKey.isOurs(take)) {
        busy();
      } else if (!stale) {
        key.keep(take);
        grant(lease);
      } else if (graceToTake() > 0) {
        take();
      } else {
        giveUp(lease, 0, key.unavailable(waited()));
      }
    }

    private void busy() {
      long pauseNanos = Math.min(leftNanos(), Timing.TICK_NANOS);
      if (pauseNanos > 0) {
        awaitWhileHeld(new CompletableFuture<>(), pauseNanos, this::paused);
      } else {
        giveUp(lease, graceToTake(), new LockTimeoutException(waited() + "; " + key + " is taken"));
      }
    }

    private void paused() {
      if (isWithdrawn()) {
        lease.abandon();
      } else if (!lease.isHeld() || (lease.hold.spec.maxHoldNanos() > 0 && leftNanos() > 0)) {
        startOver(); // A maxHold counts from Baton's grant, so waiting on would use it up.
      } else {
        take();
      }
    }

    private void startOver() {
      lease.abandon();
      try {
        new Attempt().queue();
      } catch (IllegalStateException closed) {
        fail(cannotTake("Baton was closed", closed));
      }
    }

    private String waited() {
      long nanos = Math.min(waitNanos, scheduler.now() - startNanos);
      return "waited " + Messages.nanos(nanos) + " for " + lease.hold.spec;
    }

    private BatonException cannotTake(@Nullable String why, Throwable cause) {
      return new BatonException("cannot take " + lease.hold.spec + ": " + why, cause);
    }
  }
}
