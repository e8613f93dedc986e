package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.table.Demand;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The lease that a scoped body sees. Closing it early ends that entry, and none around it. */
final class Scope implements Lease {
  private final ThreadHolds holds;
  private final Demand demand;
  private final Lease lease;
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
    return closed.compareAndSet(false, true) ? holds.exit(demand) : null;
  }

  @Override
  public String toString() {
    return lease.toString();
  }
}
