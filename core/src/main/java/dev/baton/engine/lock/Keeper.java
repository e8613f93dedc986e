package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.table.Demand;
import dev.baton.lock.Lease;
import dev.baton.lock.Transactions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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

    /** Those that a transaction of this thread needs until it ends. */
    final List<Kept> claimed = new ArrayList<>();
  }

  private final Transactions transactions;
  private final ThreadLocal<OfThread> threads = ThreadLocal.withInitial(OfThread::new);

  Keeper(Transactions transactions) {
    this.transactions = transactions;
  }

  @Nullable Lease take(
      Demand demand, boolean bound, boolean downgrade, Supplier<@Nullable Lease> acquire) {
    OfThread mine = threads.get();
    for (Kept kept : mine.claimed) {
      if (kept.demand.asksTheSameAs(demand) && !kept.inUse) {
        kept.lease.ensureHeld();
        Use use = new Use(kept);
        kept.inUse = true;
        kept.users.incrementAndGet();
        return use;
      }
    }
    if (transactions.isOpen() && !downgrade) {
      transactions.beforeLock(demand.toString());
    }
    Lease lease = acquire.get();
    return lease == null ? null : keep(demand, bound, lease);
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
    all.addAll(mine.claimed);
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
    mine.claimed.add(kept);
    kept.users.incrementAndGet();
    try {
      transactions.afterEnd(() -> endClaim(mine, kept));
    } catch (Throwable e) {
      mine.claimed.remove(kept);
      kept.users.decrementAndGet();
      throw e;
    }
  }

  private static void endClaim(OfThread mine, Kept kept) {
    mine.claimed.remove(kept);
    try {
      if (letGo(kept)) {
        kept.lease.close();
      }
    } catch (LeaseLostException tooLateToMatter) {
      // The commit has been checked, or there was none.
    }
  }

  /** The lease of this kind and name that a transaction of this thread is keeping, if any. */
  @Nullable Lease claimed(Demand.Kind kind, String name) {
    return threads.get().claimed.stream()
        .filter(kept -> kept.demand.kind == kind && kept.demand.name.equals(name) && !kept.inUse)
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
