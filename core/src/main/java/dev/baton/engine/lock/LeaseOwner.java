package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.engine.runtime.Timing;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.internal.Transactions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/*
 * The one record of the leases that a caller has, and why. Nothing here takes that caller for a
 * thread, so it can as well be a reactive context.
 *
 * I1. A lease is released when its last use ends. Each scope is a use, and so is an open handle, and
 *     each transaction in which it was taken or closed.
 * I2. A caller re-enters a lease that it has in a scope, or that only transactions still keep.
 * I3. A transaction commits only if every lease on record is still held.
 * I4. Ending a scope allocates nothing until it is off the record, so a full heap keeps nobody inside.
 */
@SuppressWarnings("ReferenceEquality")
final class LeaseOwner {
  interface Context {
    /** Who is calling now, which is not the owner if another thread closes its handle. */
    LeaseOwner caller();

    /** Null if no framework has shown any. */
    @Nullable Transactions transactions();
  }

  private enum Role {
    SCOPE,
    HANDLE
  }

  /** A lease, with a count of all its uses, and of those that are not transactions. */
  private record Shared(HoldLease lease, AtomicInteger uses, AtomicInteger callers) {}

  /** {@code user} is a role, or else a transaction. */
  private record Use(Shared shared, Object user) {}

  private final Context context;

  // Guarded by this. The uses are by name, with the innermost last.
  private Map<String, List<Use>> uses = new HashMap<>();
  private final Map<Object, List<Shared>> keptByTransaction = new HashMap<>();

  LeaseOwner(Context context) {
    this.context = context;
  }

  /** A further use of a lease that this caller may re-enter, if it has one. */
  @Nullable ManagedLease reenter(LockSpec spec, boolean scoped) {
    Use use;
    synchronized (this) {
      use = find(spec, spec.kind(), scoped && spec.kind() != Kind.PERMITS, true);
      if (use != null && use.user == Role.SCOPE) {
        use.shared.callers.incrementAndGet();
      } else if (use == null || !use.shared.callers.compareAndSet(0, 1)) {
        return null;
      }
      use.shared.uses.incrementAndGet();
    }
    return open(use.shared, scoped, true);
  }

  /** Takes charge of a new lease, even if it throws. */
  ManagedLease adopt(ManagedLease lease, boolean scoped) {
    Shared shared;
    try {
      shared = new Shared((HoldLease) lease, new AtomicInteger(1), new AtomicInteger(1));
    } catch (Throwable e) {
      lease.discard();
      throw e;
    }
    return open(shared, scoped, false);
  }

  /** Puts on record a use that has been counted already. */
  private ManagedLease open(Shared shared, boolean scoped, boolean reenters) {
    Role role = scoped ? Role.SCOPE : Role.HANDLE;
    boolean added = false;
    try {
      if (reenters) {
        shared.lease.ensureHeld();
      }
      ManagedLease view =
          new LeaseView(shared.lease, scoped) {
            @Override
            boolean end() {
              return endUse(shared, role);
            }
          };
      add(shared, role);
      added = true;
      keepForOpenTransaction(shared); // Now, since another thread may close it.
      return view;
    } catch (Throwable e) {
      var unused = added && remove(shared, role);
      discardUse(shared);
      throw e;
    }
  }

  /** Returns whether that was the last use. */
  private boolean endUse(Shared shared, Role role) {
    if (!remove(shared, role) && role == Role.SCOPE) {
      throw LockExceptions.notHeld(shared.lease.hold.spec);
    }
    try {
      keepForOpenTransaction(shared);
    } catch (Throwable e) {
      discardUse(shared);
      throw e;
    }
    shared.callers.decrementAndGet();
    if (shared.uses.decrementAndGet() == 0) {
      return true;
    } else if (!shared.lease.isHeld() && shared.uses.get() > 0) {
      shared.lease.ensureHeld();
    }
    return false;
  }

  private static void discardUse(Shared shared) {
    shared.callers.decrementAndGet();
    if (shared.uses.decrementAndGet() == 0) {
      shared.lease.discard();
    }
  }

  boolean hasScope(LockSpec spec) {
    return find(spec, spec.kind(), true, false) != null;
  }

  /** Ends the innermost scope of this lock. Returns its lease if that is now to be closed. */
  @Nullable ManagedLease endScope(LockSpec spec) {
    Use use = find(spec, spec.kind(), true, false);
    if (use == null) {
      throw LockExceptions.notHeld(spec);
    }
    return endUse(use.shared, Role.SCOPE) ? use.shared.lease : null;
  }

  /** This caller's hold of the read or the write lock that has the spec's name, as for re-entry. */
  @Nullable Hold holdOf(LockSpec spec, Kind kind, boolean scoped) {
    Use use = find(spec, kind, scoped, true);
    return use == null ? null : use.shared.lease.hold;
  }

  private void keepForOpenTransaction(Shared shared) {
    Transactions transactions = context.transactions();
    Object transaction = transactions == null ? null : transactions.current();
    if (transactions != null && transaction != null) {
      context.caller().keep(shared, transaction, transactions);
    }
  }

  private synchronized void keep(Shared shared, Object transaction, Transactions transactions) {
    if (indexOf(shared, transaction) < 0) {
      if (!keptByTransaction.containsKey(transaction)) {
        transactions.afterEnd(() -> endTransaction(transaction));
      }
      keptByTransaction.computeIfAbsent(transaction, first -> new ArrayList<>()).add(shared);
      add(shared, transaction);
      shared.uses.incrementAndGet();
    }
  }

  /** The releases leave together, and the last waits for Redis. A loss no longer matters. */
  private void endTransaction(Object transaction) {
    List<Shared> kept;
    synchronized (this) {
      kept = requireNonNullElse(keptByTransaction.remove(transaction), List.of());
    }
    CompletableFuture<?> earlier = null;
    for (int i = 0; i < kept.size(); i++) {
      HoldLease lease = kept.get(i).lease;
      try {
        long deadlineNanos = lease.scheduler.now() + Timing.GRACE_NANOS;
        boolean isLastUse =
            remove(kept.get(i), transaction) && kept.get(i).uses.decrementAndGet() == 0;
        if (isLastUse && i == kept.size() - 1 && lease.isHeld()) {
          lease.close();
        } else if (isLastUse) {
          earlier =
              earlier == null
                  ? lease.giveBack()
                  : CompletableFuture.allOf(earlier, lease.giveBack());
        }
        if (i == kept.size() - 1 && earlier != null) {
          lease.scheduler.await(earlier, deadlineNanos);
        }
      } catch (Throwable e) {
        lease.scheduler.report(e);
      }
    }
  }

  void ensureHeld() {
    for (Use use : all()) {
      if (!use.shared.lease.isHeld() && use.shared.uses.get() > 0) {
        // A handle that is never closed must not stop a pooled thread for good.
        var unused = use.user == Role.HANDLE && remove(use.shared, Role.HANDLE);
        use.shared.lease.ensureHeld();
      }
    }
  }

  boolean hasAnyScope() {
    return all().stream().anyMatch(use -> use.user == Role.SCOPE);
  }

  /** The caller is gone. Ends all uses but its handles, and shows what is now to be released. */
  void end(Consumer<HoldLease> unused) {
    for (Use use : all()) {
      if (use.user != Role.HANDLE
          && remove(use.shared, use.user)
          && use.shared.uses.decrementAndGet() == 0) {
        unused.accept(use.shared.lease);
      }
    }
  }

  private synchronized List<Use> all() {
    return uses.values().stream().flatMap(List::stream).toList();
  }

  /** The innermost use with this kind and the spec's name: a scope, or one that is only kept. */
  private synchronized @Nullable Use find(LockSpec spec, Kind kind, boolean scope, boolean kept) {
    List<Use> named = uses.getOrDefault(spec.name(), List.of());
    for (int i = named.size() - 1; i >= 0; i--) {
      Use use = named.get(i);
      LockSpec held = use.shared.lease.hold.spec;
      boolean counts =
          use.user instanceof Role
              ? scope && use.user == Role.SCOPE
              : kept && use.shared.callers.get() == 0 && held.capacity() == spec.capacity();
      if (counts
          && held.kind() == kind
          && (kind != Kind.PERMITS || held.weight() == spec.weight())) {
        return use;
      }
    }
    return null;
  }

  /** If it throws, nothing was added. */
  private synchronized void add(Shared shared, Object user) {
    uses = uses.isEmpty() ? new HashMap<>() : uses; // A map never shrinks.
    String name = shared.lease.hold.spec.name();
    uses.computeIfAbsent(name, first -> new ArrayList<>(2)).add(new Use(shared, user));
  }

  private synchronized boolean remove(Shared shared, Object user) {
    String name = shared.lease.hold.spec.name();
    int at = indexOf(shared, user);
    if (at >= 0) {
      List<Use> named = requireNonNull(uses.get(name));
      named.remove(at);
      var unused = named.isEmpty() && uses.remove(name, named);
    }
    return at >= 0;
  }

  private int indexOf(Shared shared, Object user) {
    List<Use> named = uses.getOrDefault(shared.lease.hold.spec.name(), List.of());
    int at = named.size() - 1;
    while (at >= 0 && (named.get(at).shared != shared || named.get(at).user != user)) {
      at--;
    }
    return at;
  }
}
