package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.Futures;
import dev.baton.engine.Timing;
import dev.baton.engine.table.Demand;
import dev.baton.lock.Lease;
import dev.baton.lock.Transactions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/*
 * The one rule for locks and transactions, under every blocking way to take a lock.
 *
 * I1. A lease is released once its caller has closed it and each transaction in which it was
 *     taken or closed has ended. Until then the same thread can take it again.
 * I2. A thread commits only if every lease that it has taken, and not yet released, is still held.
 */
final class Keeper {
  /** A lease, and how many still need it: a caller, and transactions. */
  private static final class Kept {
    final Demand demand;
    final Lease lease;
    final boolean bound;
    final OfThread taker;
    final AtomicInteger users = new AtomicInteger(1);
    volatile boolean inUse = true;

    Kept(Demand demand, Lease lease, boolean bound, OfThread taker) {
      this.demand = demand;
      this.lease = lease;
      this.bound = bound;
      this.taker = taker;
    }
  }

  private static final class OfThread {
    /** Another thread may close one of these. */
    final Set<Kept> unreleased = Collections.synchronizedSet(new LinkedHashSet<>());

    /** Those that a transaction of this thread needs until it ends, by name. */
    final Map<String, List<Kept>> claimed = new HashMap<>();

    /** The number of the open transaction's latest claim, which is the last to end. */
    int latestClaim;

    /** The releases of the transaction that is ending. They are awaited together. */
    final List<CompletableFuture<?>> releases = new ArrayList<>();

    List<Kept> claimed(String name) {
      return claimed.getOrDefault(name, List.of());
    }

    void unclaim(Kept kept) {
      List<Kept> ofName = claimed(kept.demand.name);
      ofName.remove(kept);
      if (ofName.isEmpty()) {
        claimed.remove(kept.demand.name);
      }
    }
  }

  private final Transactions transactions;
  private final ThreadLocal<OfThread> threads = ThreadLocal.withInitial(OfThread::new);

  Keeper(Transactions transactions) {
    this.transactions = transactions;
  }

  @Nullable Lease take(
      Demand demand, boolean bound, boolean downgrade, Supplier<@Nullable Lease> acquire) {
    OfThread mine = threads.get();
    for (Kept kept : mine.claimed(demand.name)) {
      if (kept.demand.asksTheSameAs(demand) && !kept.inUse) {
        kept.lease.ensureHeld();
        Use use = new Use(kept);
        kept.inUse = true;
        kept.users.incrementAndGet();
        return use;
      }
    }
    if (!downgrade) {
      beforeLock(demand);
    }
    Lease lease = acquire.get();
    return lease == null ? null : keep(demand, bound, lease);
  }

  void beforeLock(Demand demand) {
    if (transactions.isOpen()) {
      transactions.beforeLock(demand.toString());
    }
  }

  /** Takes charge of a new lease, even if it throws. */
  Lease keep(Demand demand, boolean bound, Lease lease) {
    Kept kept = null;
    try {
      kept = new Kept(demand, lease, bound, threads.get());
      Use use = new Use(kept);
      kept.taker.unreleased.add(kept);
      claimForOpenTransaction(kept); // Now, since another thread may close it.
      return use;
    } catch (Throwable e) {
      Leases.discard(lease);
      if (kept != null) {
        letGo(kept);
      }
      throw e;
    }
  }

  void ensureHeld() {
    OfThread mine = threads.get();
    List<Kept> all = new ArrayList<>(mine.unreleased);
    mine.claimed.values().forEach(all::addAll);
    for (Kept kept : all) {
      if (!kept.lease.isHeld() && kept.users.get() > 0) {
        if (!kept.bound) {
          mine.unreleased.remove(
              kept); // A handle that is never closed must not stop a pooled thread for good.
        }
        kept.lease.ensureHeld();
      }
    }
  }

  /** Returns whether nobody needs the lease any more. */
  private static boolean letGo(Kept kept) {
    boolean last = kept.users.decrementAndGet() == 0;
    if (last) {
      kept.taker.unreleased.remove(kept);
    }
    return last;
  }

  private void claimForOpenTransaction(Kept kept) {
    if (!transactions.isOpen()) {
      return;
    }
    OfThread mine = threads.get();
    int number = mine.latestClaim + 1;
    mine.claimed.computeIfAbsent(kept.demand.name, name -> new ArrayList<>(2)).add(kept);
    kept.users.incrementAndGet();
    try {
      transactions.afterEnd(() -> endClaim(mine, kept, number));
      mine.latestClaim = number;
    } catch (Throwable e) {
      mine.unclaim(kept);
      kept.users.decrementAndGet();
      throw e;
    }
  }

  private static void endClaim(OfThread mine, Kept kept, int number) {
    mine.unclaim(kept);
    boolean release = letGo(kept);
    if (number < mine.latestClaim) {
      if (release) {
        mine.releases.add(Leases.giveBack(kept.lease));
      }
      return;
    }
    mine.latestClaim = 0;
    long deadlineNanos = System.nanoTime() + Timing.PATIENCE_NANOS;
    try {
      if (release) {
        kept.lease.close();
      }
    } catch (LeaseLostException tooLateToMatter) {
      // The commit has been checked, or there was none.
    }
    mine.releases.forEach(released -> Futures.endsBy(released, deadlineNanos));
    mine.releases.clear();
  }

  /** The lease of this kind and name that a transaction of this thread is keeping, if any. */
  @Nullable Lease claimed(Demand.Kind kind, String name) {
    return threads.get().claimed(name).stream()
        .filter(kept -> kept.demand.kind == kind && !kept.inUse)
        .map(kept -> kept.lease)
        .findAny()
        .orElse(null);
  }

  /** One caller's use of a kept lease. */
  private final class Use extends View {
    private final Kept kept;

    Use(Kept kept) {
      super(kept.lease);
      this.kept = kept;
    }

    @Override
    @Nullable Lease end() {
      try {
        claimForOpenTransaction(kept);
      } catch (Throwable e) {
        Leases.discard(letGo(kept) ? kept.lease : null);
        throw e;
      } finally {
        kept.inUse = false;
      }
      if (letGo(kept)) {
        return kept.lease;
      }
      kept.lease.ensureHeld();
      return null;
    }
  }
}
