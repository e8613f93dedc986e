package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.runtime.EventPublisher;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Startup;
import dev.baton.engine.store.LockSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several locks, all or none. Each is re-entered or put on record as it would be on its own. */
final class MultiLock extends AbstractLock {
  private final List<LockSpec> sorted;
  private final LockWait.Factory waits;
  private final EventPublisher events;

  MultiLock(
      List<LockSpec> sorted,
      LockWait.Factory waits,
      EventPublisher events,
      ThreadOwners owners,
      Scheduler scheduler,
      Startup startup) {
    super(owners, scheduler, startup);
    this.sorted = sorted;
    this.waits = waits;
    this.events = events;
  }

  @Override
  @Nullable ManagedLease take(long waitNanos, AcquireMode mode) {
    if (!owners.records(mode)) {
      return newWait(waitNanos).block(mode);
    }
    LeaseOwner owner = owners.caller();
    @Nullable ManagedLease[] uses = new ManagedLease[sorted.size()];
    List<ManagedLease> granted = List.of();
    int adopted = 0;
    boolean done = false;
    try {
      List<LockSpec> wanted = new ArrayList<>();
      for (int i = 0; i < uses.length; i++) {
        uses[i] = owner.reenter(sorted.get(i), mode.scoped());
        var unused = uses[i] == null && wanted.add(sorted.get(i));
      }
      if (!wanted.isEmpty()) {
        owners.beforeLock(wanted.get(0));
      }
      if (!(new MultiWait(wanted, waitNanos, waits, scheduler, events).block(mode)
          instanceof MultiLease taken)) {
        return null;
      }
      granted = taken.leases;
      for (int i = 0; i < uses.length; i++) {
        uses[i] = uses[i] != null ? uses[i] : owner.adopt(granted.get(adopted++), mode.scoped());
      }
      MultiLease all = new MultiLease(scheduler, sorted);
      all.leases.addAll(List.of(uses));
      all.ensureHeld();
      done = true;
      return all;
    } finally {
      for (int i = 0; !done && i < uses.length; i++) {
        ManagedLease use =
            uses[i] != null || adopted == granted.size() ? uses[i] : granted.get(adopted++);
        if (use != null) {
          use.discard();
        }
      }
    }
  }

  @Override
  LockWait newWait(long waitNanos) {
    return new MultiWait(sorted, waitNanos, waits, scheduler, events);
  }

  @Override
  void unlock() {
    LeaseOwner owner = owners.caller();
    for (int i = 0; i < sorted.size(); i++) {
      if (!owner.hasScope(sorted.get(i))) {
        throw LockExceptions.notHeld(sorted.get(i));
      }
    }
    MultiLease last = null;
    RuntimeException lost = null;
    try {
      last = new MultiLease(scheduler, sorted);
    } finally {
      for (int i = 0; i < sorted.size(); i++) { // Even on a full heap, every scope ends.
        try {
          ManagedLease lease = owner.endScope(sorted.get(i));
          if (lease != null && last != null) {
            last.leases.add(lease);
          } else if (lease != null) {
            lease.discard();
          }
        } catch (LeaseLostException e) {
          lost = e;
        }
      }
    }
    last.close();
    if (lost != null) {
      throw lost;
    }
  }

  @Override
  List<LockSpec> specs() {
    return sorted;
  }

  @Override
  public String toString() {
    return sorted.toString();
  }
}
