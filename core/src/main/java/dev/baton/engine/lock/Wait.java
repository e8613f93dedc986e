package dev.baton.engine.lock;

import dev.baton.BatonException;
import dev.baton.engine.Inputs;
import dev.baton.engine.PoolFuture;
import dev.baton.engine.StandBy;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.table.Hold;
import dev.baton.engine.table.Hold.State;
import dev.baton.engine.table.Refusal;
import dev.baton.engine.table.Shard;
import dev.baton.lock.Lease;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/*
 * Every way to acquire goes through this class, and through one rule for time, in step():
 *
 *   queue until the wait runs out;
 *   then leave the queue and ask once more, which yields the lock or a holder to name;
 *   if that gets no answer, Redis is unavailable. So silence never reads as "busy".
 *
 * Trying once is a wait of zero. A blocked thread parks between steps; a future uses the clock.
 */
final class Wait {
  static final long ENDLESS_NANOS = Inputs.FOREVER.toNanos();

  private final Locks locks;
  private final Shard shard;
  private final TableLease lease;
  private final Hold hold;
  private final long waitNanos;
  private final long startNanos = System.nanoTime();
  private long patienceNanos = Timing.PATIENCE_NANOS;
  private boolean askedLast;
  private volatile @Nullable Future<?> timer;

  /** The caller, while its future is still unknown to anyone else. */
  private @Nullable Thread asker;

  Wait(Locks locks, TableLease lease, long waitNanos) {
    this.locks = locks;
    this.shard = lease.shard;
    this.lease = lease;
    this.hold = lease.hold;
    this.waitNanos = waitNanos;
    this.askedLast = waitNanos == 0;
  }

  /** Does what is due, and returns how long it is until the next step. */
  private long step() {
    long now = System.nanoTime();
    long leftNanos = startNanos + waitNanos - now;
    if (waitNanos == ENDLESS_NANOS) {
      // With no limit of its own, a call outlasts a failover but not a Redis that stays away.
      leftNanos = locks.timing.leaseNanos() - shard.route.downNanos(now);
    } else if (leftNanos <= 0) {
      if (!askedLast) {
        // If this process stood still meanwhile, that was not Redis's doing.
        patienceNanos = Math.max(patienceNanos, Timing.PATIENCE_NANOS / 2 - leftNanos);
        shard.table.askLast(hold);
        askedLast = true;
      }
      leftNanos += patienceNanos;
    }
    if (leftNanos <= 0) {
      shard.table.refuse(hold, new Refusal.Unanswered());
    }
    // This thread may have ended its own wait just now, and nobody would wake it.
    return hold.state() == State.WAITING ? leftNanos : 0;
  }

  /** Blocks until the wait has ended. See {@link Styles#take}. */
  @Nullable Lease block(Manner manner) {
    try {
      return askAndPark(manner);
    } catch (Throwable e) {
      lease.discard();
      throw e;
    }
  }

  private @Nullable Lease askAndPark(Manner manner) {
    Thread thread = Thread.currentThread();
    lease.onWake(() -> Parking.unparkOther(thread));
    lease.blocked = thread;
    shard.table.ask(hold, askedLast, Effort.CARRY);
    boolean interrupted = false;
    boolean napped = false;
    while (hold.state() == State.WAITING) {
      interrupted |= Thread.interrupted();
      if (interrupted && manner.interruptible()) {
        shard.table.refuse(hold, new Refusal.Withdrawn());
      } else if (lease.isNext) {
        lease.isNext = false;
        StandBy.await(() -> hold.state() == State.WAITING);
      } else if (!napped) {
        napped = true;
        locks.threads.naps.take(lease, step());
      } else {
        LockSupport.parkNanos(lease, step());
      }
    }
    lease.blocked = null;
    if (interrupted) {
      thread.interrupt();
    }
    if (hold.state() != State.REFUSED) {
      return lease.granted();
    }
    Refusal refusal = hold.refusal();
    if (refusal instanceof Refusal.Withdrawn
        || (refusal instanceof Refusal.Busy && !manner.insists())) {
      return null;
    }
    throw failure();
  }

  void start(PoolFuture<Lease> future) {
    asker = Thread.currentThread();
    lease.onWake(() -> completeSoon(future));
    // However the caller completes it: cancel, orTimeout or anything else.
    var unused =
        future.whenComplete(
            (granted, failure) -> {
              if (granted != lease && hold.state() == State.WAITING) {
                shard.table.refuse(hold, new Refusal.Withdrawn());
              }
            });
    try {
      shard.table.ask(hold, askedLast, Effort.WRITE);
      asker = null;
      stepOnClock();
    } catch (Throwable e) {
      lease.discard();
      throw e;
    }
  }

  /** A call past the limit fails on the spot, since such calls can outrun the callback threads. */
  private void completeSoon(PoolFuture<Lease> future) {
    if (Thread.currentThread().equals(asker)
        && hold.state() == State.REFUSED
        && hold.refusal() instanceof Refusal.Failed) {
      future.completeExceptionally(failure());
    } else {
      future.finish(this::outcome, Leases::abandon);
    }
  }

  private void stepOnClock() {
    if (hold.state() == State.WAITING) {
      timer = locks.threads.after(step(), this::stepOnClock);
      if (hold.state() != State.WAITING) {
        stopTimer();
      }
    }
  }

  private void stopTimer() {
    Future<?> timer = this.timer;
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private Lease outcome() {
    stopTimer();
    if (hold.state() == State.REFUSED) {
      throw failure();
    }
    return lease.granted();
  }

  private BatonException failure() {
    return Complaints.refused(hold, Math.min(waitNanos, System.nanoTime() - startNanos), shard);
  }
}
