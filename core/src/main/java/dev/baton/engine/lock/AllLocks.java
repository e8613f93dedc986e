package dev.baton.engine.lock;

import dev.baton.RedisUnavailableException;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Several locks, taken one after another. Everyone uses the same order, so nobody deadlocks. */
final class AllLocks extends Styles {
  private final List<String> names;
  private final List<TableLock> locks;

  AllLocks(List<TableLock> sorted) {
    this.names = sorted.stream().map(lock -> lock.demand.name).toList();
    this.locks = sorted;
  }

  @Override
  @Nullable Lease take(long waitNanos, Manner manner) {
    long startNanos = System.nanoTime();
    AllLeases taken = new AllLeases(names, new ArrayList<>(locks.size()));
    try {
      for (TableLock lock : locks) {
        Lease lease = lock.take(left(waitNanos, startNanos), manner);
        if (lease == null) {
          taken.giveBack().join();
          return null;
        }
        taken.leases().add(lease);
      }
      taken.ensureHeld();
      return taken;
    } catch (RuntimeException e) {
      CompletableFuture<Void> givenBack = taken.giveBack();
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
    CompletableFuture<Lease> all = new CompletableFuture<>();
    takeNext(new AllLeases(names, new ArrayList<>()), all, waitNanos, System.nanoTime());
    return all;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends up in `all`.
  private void takeNext(
      AllLeases taken, CompletableFuture<Lease> all, long waitNanos, long startNanos) {
    try {
      if (taken.leases().size() == locks.size()) {
        taken.ensureHeld();
        if (!all.complete(taken)) {
          taken.giveBack();
        }
        return;
      }
      CompletableFuture<Lease> next =
          locks.get(taken.leases().size()).takeAsync(left(waitNanos, startNanos));
      all.whenComplete((lease, failure) -> next.cancel(false));
      next.whenCompleteAsync(
          (lease, failure) -> {
            if (failure == null) {
              taken.leases().add(lease);
              takeNext(taken, all, waitNanos, startNanos);
            } else {
              fail(taken, all, failure);
            }
          },
          locks.get(0).locks.threads.callbackUnlessFailed(next));
    } catch (RuntimeException e) {
      fail(taken, all, e);
    }
  }

  private static void fail(AllLeases taken, CompletableFuture<Lease> all, Throwable failure) {
    var unused = taken.giveBack().thenRun(() -> all.completeExceptionally(failure));
    if (failure instanceof RedisUnavailableException) {
      all.completeExceptionally(failure);
    }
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
    new AllLeases(names, entries).close();
  }

  @Override
  public String toString() {
    return locks.toString();
  }
}
