package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.PoolFuture;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Several locks, all or none. Each is bound to the thread or kept as it would be on its own. */
final class AllLocks extends Styles {
  private final Locks locks;
  private final List<String> names;
  private final List<TableLock> sorted;

  AllLocks(Locks locks, List<TableLock> sorted) {
    this.locks = locks;
    this.names = sorted.stream().map(lock -> lock.demand.name).toList();
    this.sorted = sorted;
  }

  @Override
  @Nullable Lease take(long waitNanos, Manner manner) {
    List<TableLock> wanted = sorted.stream().filter(lock -> !lock.canReenter(manner)).toList();
    Keeper keeper = locks.keeper;
    if (keeper != null && !wanted.isEmpty()) {
      keeper.beforeLock(wanted.get(0).demand);
    }
    AllLeases all = newLeases();
    List<Lease> granted =
        new AllWait(locks, wanted, waitNanos, locks.threads.internalFuture()).block(manner);
    if (granted == null) {
      return null;
    }
    int next = 0;
    try {
      for (TableLock lock : sorted) {
        boolean isNew = next < wanted.size() && wanted.get(next).equals(lock);
        Lease lease = isNew ? lock.adopt(granted.get(next++), manner) : lock.take(0, manner);
        all.leases().add(requireNonNull(lease));
      }
      all.ensureHeld();
      return all;
    } catch (Throwable e) {
      Leases.discard(all);
      while (next < granted.size()) {
        Leases.discard(granted.get(next++));
      }
      throw e;
    }
  }

  /** It has room for all, so adding one cannot fail. */
  private AllLeases newLeases() {
    return new AllLeases(locks.threads, names, new ArrayList<>(names.size()));
  }

  @Override
  CompletableFuture<Lease> takeAsync(long waitNanos) {
    PoolFuture<Lease> result = locks.threads.callbackFuture();
    new AllWait(locks, sorted, waitNanos, result).start();
    return result;
  }

  @Override
  void exit() {
    ThreadHolds mine = locks.holdsOfThisThread();
    for (int i = 0; i < sorted.size(); i++) {
      if (!mine.has(sorted.get(i).key)) {
        throw new IllegalMonitorStateException("this thread does not hold " + sorted.get(i));
      }
    }
    AllLeases entries;
    try {
      entries = newLeases();
      for (TableLock lock : sorted) {
        Lease lease = requireNonNull(mine.find(lock.demand.kind, lock.demand.name));
        entries.leases().add(new Scope(mine, lock, lease));
      }
    } catch (Throwable e) {
      for (int i = 0; i < sorted.size(); i++) {
        Leases.discard(mine.exit(sorted.get(i), null));
      }
      throw e;
    }
    entries.close();
  }

  @Override
  public String toString() {
    return sorted.toString();
  }
}
