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
import java.util.concurrent.atomic.AtomicBoolean;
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
  private record Kept(
      Demand demand,
      Lease lease,
      boolean bound,
      OfThread taker,
      AtomicInteger users,
      AtomicBoolean inUse) {}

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
      if (kept.demand.asksTheSameAs(demand) && !kept.inUse.get()) {
        kept.lease.ensureHeld();
        kept.inUse.set(true);
        kept.users.incrementAndGet();
        return new Use(kept);
      }
    }
    if (transactions.isOpen() && !downgrade) {
      transactions.beforeLock(demand.toString());
    }
    Lease lease = acquire.get();
    if (lease == null) {
      return null;
    }
    Kept kept = new Kept(demand, lease, bound, mine, new AtomicInteger(1), new AtomicBoolean(true));
    mine.unreleased.add(kept);
    claimForOpenTransaction(kept); // Now, since another thread may close it.
    return new Use(kept);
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
    kept.users.incrementAndGet();
    mine.claimed.add(kept);
    transactions.afterEnd(
        () -> {
          mine.claimed.remove(kept);
          try {
            if (letGo(kept)) {
              kept.lease.close();
            }
          } catch (LeaseLostException tooLateToMatter) {
            // The commit has been checked, or there was none.
          }
        });
  }

  /** The lease of this kind and name that a transaction of this thread is keeping, if any. */
  @Nullable Lease claimed(Demand.Kind kind, String name) {
    return threads.get().claimed.stream()
        .filter(
            kept -> kept.demand.kind == kind && kept.demand.name.equals(name) && !kept.inUse.get())
        .map(Kept::lease)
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
      claimForOpenTransaction(kept);
      kept.inUse.set(false);
      if (letGo(kept)) {
        return kept.lease;
      }
      kept.lease.ensureHeld();
      return null;
    }
  }
}
