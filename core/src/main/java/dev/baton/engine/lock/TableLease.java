package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Events;
import dev.baton.engine.PoolFuture;
import dev.baton.engine.StandBy;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Hold;
import dev.baton.engine.table.Hold.State;
import dev.baton.engine.table.Shard;
import dev.baton.lock.Bridge;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.observe.BatonListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/*
 * The user's handle on one hold in the table.
 *
 * I1. What the table calls is safe to repeat, and forgets nothing if it throws half-way.
 * I2. A close that an Error cuts short still ends the hold.
 * I3. isHeld() allocates nothing and never throws.
 */
final class TableLease implements Lease, Hold.Listener {
  final Locks locks;
  final Shard shard;
  final Hold hold;
  final @Nullable OldKey oldKey;

  /** The thread that waits for the grant, if one does. */
  volatile @Nullable Thread blocked;

  volatile boolean isNext;

  /** Listeners have not heard of its wait, so they do not hear of its release. */
  volatile boolean unreported;

  private volatile boolean lossPosted;
  private volatile boolean tidied;

  // Guarded by the hold's monitor, which users cannot reach.
  private @Nullable Runnable waker;
  private @Nullable List<LossListener> listeners;
  private @Nullable Future<?> maxHoldTimer;
  private boolean closed;

  TableLease(Locks locks, Demand demand, @Nullable Bridge bridge) {
    this.locks = locks;
    this.shard = locks.shards.of(demand.name);
    this.hold = new Hold(demand, this);
    this.oldKey = bridge == null ? null : new OldKey(locks, shard.table, hold, bridge);
  }

  /** Runs {@code waker} at least once, when the wait or the release in progress has ended. */
  void onWake(Runnable waker) {
    synchronized (hold) {
      this.waker = waker;
    }
  }

  @Override
  public void wake() {
    Runnable taken;
    synchronized (hold) {
      // News of the grant may come after its caller has seen it and begun to close.
      if (closed && hold.state() != State.CLOSED) {
        return;
      }
      taken = waker;
    }
    if (taken != null) {
      taken.run();
    }
  }

  @Override
  public void standBy() {
    Thread thread = blocked;
    if (thread != null && StandBy.pays()) {
      isNext = true;
      LockSupport.unpark(thread);
    }
  }

  /** Called as the lease is handed to its caller. */
  Lease granted() {
    if (hold.demand.maxHoldNanos > 0) {
      Future<?> timer = locks.threads.after(hold.endNanos() - System.nanoTime(), this::expire);
      synchronized (hold) {
        maxHoldTimer = timer;
      }
    }
    return this;
  }

  @Override
  public long token() {
    return hold.token();
  }

  @Override
  public long token(String name) {
    return new AllLeases(locks.threads, List.of(hold.demand.name), List.of(this)).token(name);
  }

  @Override
  public boolean isHeld() {
    return shard.table.isHeld(hold) && (oldKey == null || oldKey.isTrusted());
  }

  /** Puts on record what the deadlines say. The table knows whether it was the maxHold. */
  private void expire() {
    shard.table.lose(hold, LossReason.EXPIRED);
  }

  /** See {@link Leases#discard}. It also ends a wait. */
  void discard() {
    try {
      if (hold.state() == State.WAITING || hold.state() == State.HELD) {
        shard.table.discard(hold);
      }
    } catch (Throwable e) {
      // The caller is about to throw what went wrong first.
    }
  }

  @Override
  public boolean lingers() {
    return oldKey != null;
  }

  @Override
  public void tidyUp(Runnable done) {
    if (oldKey == null) {
      done.run();
    } else {
      oldKey.release(done);
    }
  }

  @Override
  public void ensureHeld() {
    if (!isHeld()) {
      expire();
      throw hold.state() == State.LOST
          ? Complaints.lost(hold)
          : new IllegalStateException("the lease on " + hold.demand + " is closed");
    }
  }

  @Override
  public void onLost(Consumer<LossReason> listener) {
    LossListener wrapped = LossListener.of(listener, locks.threads);
    synchronized (hold) {
      if (hold.state() != State.LOST) {
        listeners = listeners == null ? new ArrayList<>(1) : listeners;
        listeners.add(wrapped);
        return;
      }
    }
    wrapped.accept(requireNonNull(hold.loss()));
  }

  void forget(LossListener listener) {
    synchronized (hold) {
      if (listeners != null) {
        listeners.remove(listener);
      }
    }
  }

  @Override
  public void lost(Runnable told) {
    LossReason reason = requireNonNull(hold.loss());
    List<LossListener> toTell;
    synchronized (hold) {
      toTell = listeners == null ? List.of() : List.copyOf(listeners);
    }
    Runnable passOn = () -> passOnIfTold(toTell, told);
    for (LossListener listener : toTell) {
      listener.whenFinished(passOn);
      listener.accept(reason);
    }
    passOn.run();
    // The operator, or whoever set the limit, wants the lock free even if a listener is stuck.
    if (reason == LossReason.REVOKED) {
      var unused = locks.threads.after(locks.timing.leaseNanos(), told);
    } else if (reason == LossReason.MAX_HOLD) {
      var unused = locks.threads.after(locks.timing.marginNanos(), told);
    }
    Events events = locks.events;
    if (events != null && !lossPosted) {
      events.post(listener -> listener.lost(hold.demand.kind.shown, hold.demand.name, reason));
      lossPosted = true;
    }
  }

  private void passOnIfTold(List<LossListener> toTell, Runnable told) {
    if (!tidied && toTell.stream().allMatch(LossListener::isFinished)) {
      tidyUp(told);
      tidied = true;
    }
  }

  @Override
  public void close() {
    Thread thread = Thread.currentThread();
    long deadlineNanos = System.nanoTime() + Timing.PATIENCE_NANOS;
    try {
      if (!release(Effort.CARRY, () -> Parking.unparkOther(thread))) {
        return;
      }
    } catch (Throwable e) {
      discard();
      throw e;
    }
    if (hold.state() == State.CLOSING) {
      locks.threads.naps.take(this, deadlineNanos - System.nanoTime());
    }
    boolean interrupted = false;
    for (long left;
        hold.state() == State.CLOSING && (left = deadlineNanos - System.nanoTime()) > 0; ) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(this, left);
    }
    if (interrupted) {
      thread.interrupt();
    }
    if (hold.state() == State.LOST) {
      throw Complaints.lost(hold);
    }
  }

  @Override
  public CompletableFuture<Void> closeAsync() {
    return closeAsync(false);
  }

  /** With {@code internal}, the future is not for a user. */
  CompletableFuture<Void> closeAsync(boolean internal) {
    try {
      Threads threads = locks.threads;
      return releaseAsync(internal ? threads.internalFuture() : threads.callbackFuture());
    } catch (Throwable e) {
      discard();
      throw e;
    }
  }

  private CompletableFuture<Void> releaseAsync(PoolFuture<Void> done) {
    Runnable finish = () -> done.finish(() -> null);
    if (!release(Effort.WRITE, finish) || hold.state() == State.CLOSED) {
      done.complete(null);
    } else if (hold.state() == State.LOST) {
      done.completeExceptionally(Complaints.lost(hold));
    } else {
      Future<?> timer = locks.threads.after(Timing.PATIENCE_NANOS, finish);
      var unused = done.whenComplete((nothing, failure) -> timer.cancel(false));
    }
    return done;
  }

  /** Returns false if the lease was closed before. */
  private boolean release(Effort effort, Runnable confirmed) {
    Future<?> timer;
    synchronized (hold) {
      if (closed) {
        return false;
      }
      closed = true;
      waker = confirmed;
      timer = maxHoldTimer;
    }
    if (timer != null) {
      timer.cancel(false);
    }
    if (!isHeld()) {
      expire();
    }
    Events events = unreported ? null : locks.events;
    long heldNanos = events == null ? 0 : System.nanoTime() - hold.sinceNanos();
    shard.table.release(hold, effort);
    if (events != null) {
      Consumer<BatonListener> held =
          listener -> listener.held(hold.demand.kind.shown, hold.demand.name, heldNanos);
      // Only a thread that may carry the release is sure to be the caller's.
      if (effort == Effort.CARRY) {
        events.tell(held);
      } else {
        events.post(held);
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return "lease on " + hold.demand + ", token " + hold.token() + ", " + hold.state();
  }
}
