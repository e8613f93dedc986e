package dev.baton.engine.lock;

import dev.baton.RedisUnavailableException;
import dev.baton.engine.PoolFuture;
import dev.baton.engine.Timing;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;

/** A wait for several locks, one after another. */
final class AllWait extends SteppedWait {
  private final List<TableLock> wanted;
  private final AllLeases taken;

  AllWait(Locks locks, List<TableLock> sorted, long waitNanos, PoolFuture<Lease> result) {
    super(locks, waitNanos, result);
    List<String> names = sorted.stream().map(lock -> lock.demand.name).toList();
    this.wanted = sorted;
    this.taken = new AllLeases(locks.threads, names, new ArrayList<>(sorted.size()));
  }

  @Override
  void firstStep() {
    if (taken.leases().size() == wanted.size()) {
      taken.ensureHeld();
      grant(taken);
      return;
    }
    PoolFuture<Lease> next = locks.threads.internalFuture();
    var unused = wanted.get(taken.leases().size()).takeAsync(leftNanos(), next);
    await(next, Wait.ENDLESS_NANOS, () -> answered(next));
  }

  private void answered(PoolFuture<Lease> next) {
    if (next.isCompletedExceptionally()) {
      RuntimeException failure = failureOf(next);
      long nanos = failure instanceof RedisUnavailableException ? 0 : Timing.PATIENCE_NANOS;
      await(Leases.giveBack(taken), nanos, () -> fail(failure));
    } else {
      taken.leases().add(next.join());
      firstStep();
    }
  }

  @Override
  void discardHolds() {
    Leases.discard(taken);
  }
}
