package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.state.Hold;
import dev.baton.engine.state.LockShards;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;

/** Two specs for one queue: a reader weighs one, and a writer the whole capacity. */
record NamedReadWriteLock(NamedLock read, NamedLock write, LockShards shards)
    implements DistributedReadWriteLock {
  @Override
  public Lease downgrade(Lease lease) {
    Lease inner = lease instanceof LeaseView view && !view.scoped ? view.lease : lease;
    if (!(inner instanceof HoldLease held)
        || held.hold.spec.kind() != Kind.WRITE
        || !held.hold.spec.name().equals(write.spec.name())
        || held.shard != shards.of(write.spec.name())) {
      throw new IllegalArgumentException(
          "only a lease acquired on " + write + " can be downgraded");
    }
    lease.ensureHeld();
    Holdings writing =
        new Holdings() {
          @Override
          public long weightOf(String lock) {
            return 0; // It does not wait.
          }

          @Override
          public Hold downgraded() {
            return held.hold;
          }
        };
    ManagedLease granted = read.newWait(read.specs(), 0, writing).block(AcquireMode.TRY_NOW);
    ThreadOwners owners = read.owners;
    ManagedLease reading =
        granted == null || owners.transactions() == null
            ? granted
            : owners.owner().adopt(granted, owners, false);
    try {
      held.ensureHeld();
      if (reading == null) {
        throw new LeaseLostException("Redis no longer has " + write, LossReason.FORGOTTEN);
      }
      lease.close();
      return reading;
    } catch (Throwable e) {
      if (reading != null) {
        reading.discard();
      }
      throw e;
    }
  }
}
