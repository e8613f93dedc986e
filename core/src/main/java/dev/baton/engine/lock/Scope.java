package dev.baton.engine.lock;

import dev.baton.lock.Lease;
import org.jspecify.annotations.Nullable;

/** The lease that a scoped body sees. Closing it early ends that entry, and none around it. */
final class Scope extends View {
  private final ThreadHolds holds;
  private final TableLock lock;

  Scope(ThreadHolds holds, TableLock lock, Lease lease) {
    super(lease);
    this.holds = holds;
    this.lock = lock;
  }

  @Override
  @Nullable Lease end() {
    return holds.exit(lock, lease);
  }
}
