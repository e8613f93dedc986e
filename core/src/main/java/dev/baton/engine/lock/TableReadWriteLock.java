package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.table.Demand;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;

/** Two demands on one queue: a reader weighs one, and a writer the whole capacity. */
record TableReadWriteLock(TableLock read, TableLock write) implements DistributedReadWriteLock {
  @Override
  public Lease downgrade(Lease lease) {
    TableLease held = lease instanceof Scope ? null : View.innermost(lease);
    if (held == null
        || held.hold.demand.kind != Demand.Kind.WRITE
        || !held.hold.demand.name.equals(write.demand.name)
        || held.shard != write.locks.shards.of(write.demand.name)) {
      throw new IllegalArgumentException(
          "only a lease acquired on " + write + " can be downgraded");
    }
    lease.ensureHeld();
    Lease reading = read.await(0, Manner.TRY_NOW, held.hold);
    try {
      held.ensureHeld();
      if (reading == null) {
        throw new LeaseLostException("Redis no longer has " + write, LossReason.FORGOTTEN);
      }
      lease.close();
      return reading;
    } catch (RuntimeException e) {
      if (reading != null) {
        var unused = reading.closeAsync();
      }
      throw e;
    } catch (Error e) {
      Leases.discard(reading);
      throw e;
    }
  }
}
