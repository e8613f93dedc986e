package dev.baton.engine.lock;

import dev.baton.engine.table.Demand;
import dev.baton.lock.Lease;
import org.jspecify.annotations.Nullable;

/** The lease that a scoped body sees. Closing it early ends that entry, and none around it. */
final class Scope extends View {
  private final ThreadHolds holds;
  private final Demand demand;

  Scope(ThreadHolds holds, Demand demand, Lease lease) {
    super(lease);
    this.holds = holds;
    this.demand = demand;
  }

  @Override
  @Nullable Lease end() {
    return holds.exit(demand, lease);
  }
}
