package dev.baton.engine.lock;

import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Errand;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.DistributedSemaphore;

/** A lock whose capacity is its number of permits. */
final class TableSemaphore extends TableLock implements DistributedSemaphore {
  private final int size;

  TableSemaphore(Locks locks, String name, int size) {
    super(locks, Demand.permits(name, size, 1));
    this.size = size;
  }

  @Override
  public DistributedLock permits(int count) {
    return new TableLock(locks, Demand.permits(demand.name, size, count));
  }

  @Override
  public DistributedSemaphore resize(int permits) {
    TableSemaphore resized = new TableSemaphore(locks, demand.name, permits);
    locks.shards.of(demand.name).run(Errand.resize(resized.demand), "could not resize " + demand);
    return resized;
  }
}
