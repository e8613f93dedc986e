package dev.baton.engine.lock;

import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Startup;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One lock of any kind. */
class NamedLock extends AbstractLock {
  final LockSpec spec;
  private final LockWait.Factory waits;

  NamedLock(
      LockSpec spec,
      LockWait.Factory waits,
      ThreadOwners owners,
      Scheduler scheduler,
      Startup startup) {
    super(owners, scheduler, startup);
    this.spec = spec;
    this.waits = waits;
  }

  /** A lock that works as {@code like} does. */
  NamedLock(LockSpec spec, NamedLock like) {
    this(spec, like.waits, like.owners, like.scheduler, like.startup);
  }

  @Override
  final @Nullable ManagedLease take(long waitNanos, AcquireMode mode) {
    if (spec.kind() == Kind.WRITE && onlyReads(owners.caller())) {
      if (mode.scoped() && !mode.throwsIfBusy()) {
        return null;
      }
      throw new IllegalStateException(
          ("cannot upgrade to " + spec + ": this thread holds it for reading, or its transaction")
              + " keeps it so until the commit. Take the write lock first");
    }
    // A worker number or a cache's loader has nothing to do with the caller's data.
    if (!owners.records(mode) || spec.kind() == Kind.WORKER || spec.kind() == Kind.LOADER) {
      return newWait(waitNanos).block(mode);
    }
    LeaseOwner owner = owners.caller();
    ManagedLease again = owner.reenter(spec, mode.scoped());
    if (again != null) {
      return again;
    }
    Hold writing = spec.kind() == Kind.READ ? owner.holdOf(spec, Kind.WRITE, mode.scoped()) : null;
    return takeNew(waitNanos, mode, writing);
  }

  private boolean onlyReads(LeaseOwner owner) {
    return owner.holdOf(spec, Kind.READ, true) != null
        && owner.holdOf(spec, Kind.WRITE, true) == null;
  }

  /** {@code downgraded} is a hold of this client that lets the new one pass the queue. */
  final @Nullable ManagedLease takeNew(
      long waitNanos, AcquireMode mode, @Nullable Hold downgraded) {
    LeaseOwner owner = owners.records(mode) ? owners.caller() : null;
    if (downgraded == null) {
      owners.beforeLock(spec);
    }
    ManagedLease lease = waits.newWait(spec, waitNanos, downgraded).block(mode);
    return lease == null || owner == null ? lease : owner.adopt(lease, mode.scoped());
  }

  @Override
  final LockWait newWait(long waitNanos) {
    return waits.newWait(spec, waitNanos, null);
  }

  @Override
  final void unlock() {
    ManagedLease last = owners.caller().endScope(spec);
    if (last != null) {
      last.close();
    }
  }

  @Override
  final List<LockSpec> specs() {
    return List.of(spec);
  }

  @Override
  public final String toString() {
    return spec.toString();
  }
}
