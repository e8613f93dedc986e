package dev.baton.engine.lock;

import dev.baton.engine.runtime.OutageLimit;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.store.LockSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One lock of any kind. */
class NamedLock extends AbstractLock {
  final LockSpec spec;
  private final List<LockSpec> specs;
  private final LockWait.Factory<?> waits;

  NamedLock(
      LockSpec spec,
      LockWait.Factory<?> waits,
      ThreadOwners owners,
      Scheduler scheduler,
      OutageLimit outageLimit) {
    super(owners, scheduler, outageLimit);
    this.spec = spec;
    this.specs = List.of(spec);
    this.waits = waits;
  }

  /** A lock that works as {@code like} does. */
  NamedLock(LockSpec spec, NamedLock like) {
    this(spec, like.waits, like.owners, like.scheduler, like.outageLimit);
  }

  @Override
  final LockWait newWait(List<LockSpec> wanted, long waitNanos, @Nullable Holdings holdings) {
    return waits.newWait(spec, waitNanos, holdings);
  }

  @Override
  final ManagedLease combine(List<ManagedLease> uses) {
    return uses.get(0);
  }

  @Override
  final void unlock() {
    ManagedLease last = owners.owner().endScope(spec, owners);
    if (last != null) {
      last.close();
    }
  }

  @Override
  final List<LockSpec> specs() {
    return specs;
  }

  @Override
  public final String toString() {
    return spec.toString();
  }
}
