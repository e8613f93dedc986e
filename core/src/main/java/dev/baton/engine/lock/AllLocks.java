package dev.baton.engine.lock;

import dev.baton.RedisUnavailableException;
import dev.baton.engine.PoolFuture;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Several locks, taken one after another. Everyone uses the same order, so nobody deadlocks. */
final class AllLocks extends Styles {
  private final Locks owner;
  private final List<String> names;
  private final List<TableLock> locks;

  AllLocks(Locks owner, List<TableLock> sorted) {
    this.owner = owner;
    this.names = sorted.stream().map(lock -> lock.demand.name).toList();
    this.locks = sorted;
  }

  @Override
  @Nullable Lease take(long waitNanos, Manner manner) {
    long startNanos = System.nanoTime();
    AllLeases taken = new AllLeases(owner.threads, names, new ArrayList<>(locks.size()));
    try {
      for (TableLock lock : locks) {
        Lease lease = lock.take(left(waitNanos, startNanos), manner);
        if (lease == null) {
          Leases.giveBack(taken).join();
          return null;
        }
        taken.leases().add(lease);
      }
      taken.ensureHeld();
      return taken;
    } catch (RuntimeException e) {
      CompletableFuture<Void> givenBack = Leases.giveBack(taken);
      if (!(e instanceof RedisUnavailableException)) {
        givenBack.join();
      }
      throw e;
    } catch (Error e) {
      Leases.discard(taken);
      throw e;
    }
  }

  static long left(long waitNanos, long startNanos) {
    return waitNanos == Wait.ENDLESS_NANOS
        ? waitNanos
        : Math.max(0, startNanos + waitNanos - System.nanoTime());
  }

  @Override
  CompletableFuture<Lease> takeAsync(long waitNanos) {
    PoolFuture<Lease> result = owner.threads.callbackFuture();
    new AllWait(owner, locks, waitNanos, result).start();
    return result;
  }

  @Override
  void exit() {
    List<Lease> entries = new ArrayList<>();
    for (TableLock lock : locks) {
      ThreadHolds mine = lock.locks.holdsOfThisThread();
      Lease lease = mine.find(lock.demand.kind, lock.demand.name);
      if (lease == null) {
        throw new IllegalMonitorStateException("this thread does not hold " + lock);
      }
      entries.add(new Scope(mine, lock, lease));
    }
    new AllLeases(owner.threads, names, entries).close();
  }

  @Override
  public String toString() {
    return locks.toString();
  }
}
