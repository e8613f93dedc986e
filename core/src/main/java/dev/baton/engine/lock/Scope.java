package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.LeaseLostException;
import dev.baton.engine.table.Demand;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The lease that a scoped body sees. Closing it early ends that entry, and none around it. */
final class Scope implements Lease {
  private final ThreadHolds holds;
  private final Demand demand;
  private final Lease lease;
  private final List<Consumer<LossReason>> listeners = new CopyOnWriteArrayList<>();
  private final AtomicBoolean closed = new AtomicBoolean();

  Scope(ThreadHolds holds, Demand demand, Lease lease) {
    this.holds = holds;
    this.demand = demand;
    this.lease = lease;
  }

  @Override
  public long token() {
    return lease.token();
  }

  @Override
  public long token(String name) {
    return lease.token(name);
  }

  @Override
  public boolean isHeld() {
    return !closed.get() && lease.isHeld();
  }

  @Override
  public void ensureHeld() {
    lease.ensureHeld();
    if (closed.get()) {
      throw new IllegalStateException("this scope of " + demand + " has ended");
    }
  }

  @Override
  public void onLost(Consumer<LossReason> listener) {
    requireNonNull(listener, "listener must not be null");
    listeners.add(listener);
    lease.onLost(listener);
  }

  @Override
  public void close() {
    Lease last = exit();
    if (last != null) {
      last.close();
    }
  }

  @Override
  public CompletableFuture<Void> closeAsync() {
    try {
      Lease last = exit();
      return last == null ? CompletableFuture.completedFuture(null) : last.closeAsync();
    } catch (LeaseLostException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private @Nullable Lease exit() {
    if (!closed.compareAndSet(false, true)) {
      return null;
    }
    if (lease.isHeld() && lease instanceof TableLease outer) {
      listeners.forEach(outer::forget); // It may be held for much longer than this scope.
    }
    return holds.exit(demand, lease);
  }

  @Override
  public String toString() {
    return lease.toString();
  }
}
