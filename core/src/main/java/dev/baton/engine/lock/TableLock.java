package dev.baton.engine.lock;

import dev.baton.engine.PoolFuture;
import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Demand.Kind;
import dev.baton.engine.table.Hold;
import dev.baton.lock.Bridge;
import dev.baton.lock.Lease;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One demand on the table. */
class TableLock extends Styles {
  final Locks locks;
  final Demand demand;
  final ThreadHolds.Key key;

  private final @Nullable Bridge bridge;

  TableLock(Locks locks, Demand demand) {
    this(locks, demand, null);
  }

  TableLock(Locks locks, Demand demand, @Nullable Bridge bridge) {
    this.locks = locks;
    this.demand = demand;
    this.key = new ThreadHolds.Key(demand.kind, demand.name, demand.permits());
    this.bridge = bridge;
  }

  @Override
  final @Nullable Lease take(long waitNanos, Manner manner) {
    if (demand.kind == Kind.WRITE && locks.holdsOfThisThread().onlyReads(demand.name)) {
      throw new IllegalStateException(
          "cannot upgrade to " + demand + ": this thread holds it for reading");
    }
    if (!manner.bound()) {
      return await(waitNanos, manner, null);
    }
    ThreadHolds mine = locks.holdsOfThisThread();
    Lease lease = demand.kind == Kind.PERMITS ? null : mine.find(demand.kind, demand.name);
    if (lease != null) {
      lease.ensureHeld();
      return enter(mine, lease);
    }
    TableLease held = demand.kind == Kind.READ ? View.innermost(writeLease(mine)) : null;
    lease = await(waitNanos, manner, held == null ? null : held.hold);
    return lease == null ? null : bind(lease);
  }

  /** Whether {@link #take} needs no new hold, since the thread or its transaction has one. */
  final boolean canReenter(Manner manner) {
    Keeper keeper = locks.keeper;
    return (manner.bound() && locks.holdsOfThisThread().has(key))
        || (keeper != null && keeper.claimed(demand.kind, demand.name) != null);
  }

  /** Treats a new lease as if {@link #take} had got it. If that throws, the lease is discarded. */
  final Lease adopt(Lease lease, Manner manner) {
    Keeper keeper = locks.keeper;
    Lease kept = keeper == null ? lease : keeper.keep(demand, manner.bound(), lease);
    return manner.bound() ? bind(kept) : kept;
  }

  private Lease bind(Lease lease) {
    try {
      return enter(locks.holdsOfThisThread(), lease);
    } catch (Throwable e) {
      Leases.discard(lease);
      throw e;
    }
  }

  private Lease enter(ThreadHolds mine, Lease lease) {
    Scope scope = new Scope(mine, this, lease);
    mine.enter(key, lease);
    return scope;
  }

  private @Nullable Lease writeLease(ThreadHolds mine) {
    Lease held = mine.find(Kind.WRITE, demand.name);
    Keeper keeper = locks.keeper;
    return held != null || keeper == null ? held : keeper.claimed(Kind.WRITE, demand.name);
  }

  /** {@code beside} is a hold of this client that lets the new one pass the queue. */
  final @Nullable Lease await(long waitNanos, Manner manner, @Nullable Hold beside) {
    // A worker number or a cache's loader has nothing to do with the caller's data.
    Keeper keeper = locks.keeper;
    return keeper == null || demand.kind == Kind.WORKER || demand.kind == Kind.LOADER
        ? block(waitNanos, manner, beside)
        : keeper.take(
            demand, manner.bound(), beside != null, () -> block(waitNanos, manner, beside));
  }

  /** Waits for a new hold, with no regard to what this thread has. */
  final @Nullable Lease block(long waitNanos, Manner manner, @Nullable Hold beside) {
    return locks.events == null
        ? blockUntimed(waitNanos, manner, beside)
        : new TimedWait(locks.events, demand).block(() -> blockUntimed(waitNanos, manner, beside));
  }

  private @Nullable Lease blockUntimed(long waitNanos, Manner manner, @Nullable Hold beside) {
    return bridge != null
        ? new BridgedWait(locks, demand, bridge, waitNanos, locks.threads.internalFuture())
            .block(manner)
        : newWait(waitNanos, beside).block(manner);
  }

  @Override
  final CompletableFuture<Lease> takeAsync(long waitNanos) {
    return takeAsync(waitNanos, locks.threads.callbackFuture());
  }

  final CompletableFuture<Lease> takeAsync(long waitNanos, PoolFuture<Lease> result) {
    TimedWait timed = locks.events == null ? null : new TimedWait(locks.events, demand);
    start(waitNanos, result);
    if (timed != null) {
      timed.watch(result, true);
    }
    return result;
  }

  /** Starts a wait of which no listener hears. Returns what discards it, which never throws. */
  final Runnable start(long waitNanos, PoolFuture<Lease> result) {
    if (bridge != null) {
      BridgedWait wait = new BridgedWait(locks, demand, bridge, waitNanos, result);
      Runnable discard = wait::discard;
      wait.start();
      return discard;
    }
    TableLease lease = new TableLease(locks, demand, null);
    Runnable discard = lease::discard;
    new Wait(locks, lease, waitNanos).start(result);
    return discard;
  }

  private Wait newWait(long waitNanos, @Nullable Hold beside) {
    TableLease lease = new TableLease(locks, demand, null);
    lease.hold.passQueueBeside(beside);
    return new Wait(locks, lease, waitNanos);
  }

  @Override
  final void exit() {
    Lease last = locks.holdsOfThisThread().exit(this, null);
    if (last != null) {
      last.close();
    }
  }

  @Override
  public final String toString() {
    return demand.toString();
  }
}
