package dev.baton.engine.lock;

import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockStore;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.DistributedSemaphore;

/** A lock whose capacity is its number of permits. */
final class NamedSemaphore extends NamedLock implements DistributedSemaphore {
  private final LockStore store;

  NamedSemaphore(NamedLock onePermit, LockStore store) {
    super(onePermit.spec, onePermit);
    this.store = store;
  }

  @Override
  public DistributedLock permits(int count) {
    return with(spec.capacity(), count);
  }

  @Override
  public DistributedSemaphore resize(int permits) {
    NamedSemaphore resized = new NamedSemaphore(with(permits, 1), store);
    store.resize(resized.spec);
    return resized;
  }

  private NamedLock with(int size, int count) {
    return new NamedLock(LockSpec.permits(spec.name(), size, count, spec.maxHoldNanos()), this);
  }
}
