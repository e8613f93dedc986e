package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.runtime.SendMode;
import dev.baton.lock.LossReason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One use of a lease that may have others. Closing it ends that use, with its listeners. */
abstract class LeaseView extends ManagedLease {
  final HoldLease lease;
  final boolean scoped;
  private final List<LossListener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicBoolean closed = new AtomicBoolean();

  LeaseView(HoldLease lease, boolean scoped) {
    super(lease.scheduler);
    this.lease = lease;
    this.scoped = scoped;
  }

  /** Ends this use. Returns whether it was the last, so that the lease is now to be closed. */
  abstract boolean end();

  @Override
  public final long token() {
    return lease.token();
  }

  @Override
  public final long token(String name) {
    return lease.token(name);
  }

  @Override
  public final boolean isHeld() {
    return !closed.get() && lease.isHeld();
  }

  @Override
  public final void ensureHeld() {
    lease.ensureHeld();
    if (closed.get()) {
      throw new IllegalStateException("this use of the " + lease + " is closed");
    }
  }

  @Override
  public final void onLost(Consumer<LossReason> listener) {
    LossListener wrapped = LossListener.of(listener, scheduler);
    listeners.add(wrapped);
    lease.onLost(wrapped);
  }

  @Override
  final CompletableFuture<Void> release(SendMode mode) {
    try {
      return endOnce() ? lease.release(mode) : CompletableFuture.completedFuture(null);
    } catch (LeaseLostException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public final void discard() {
    try {
      if (endOnce()) {
        lease.discard();
      }
    } catch (Throwable e) {
      // The caller is about to throw what went wrong first.
    }
  }

  private boolean endOnce() {
    if (!closed.compareAndSet(false, true)) {
      return false;
    }
    for (int i = 0; i < listeners.size() && lease.isHeld(); i++) {
      lease.forget(listeners.get(i));
    }
    return end();
  }

  @Override
  public final String toString() {
    return lease.toString();
  }
}
