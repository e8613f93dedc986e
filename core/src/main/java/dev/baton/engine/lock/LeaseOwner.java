package dev.baton.engine.lock;

import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.internal.Caller;
import dev.baton.internal.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/*
 * The one record of the leases that a thread has, or a reactive call and the calls inside it.
 *
 * I1. A lease is released when its last use ends. Each scope is a use, and so is an open handle, and
 *     each transaction in which it was taken or closed, or which began inside its scope.
 * I2. A caller re-enters a lease whose scope it is in, or that only its transactions still keep.
 * I3. It does not while another of its transactions has yet to commit what it wrote under that lease.
 * I4. Ending a scope allocates nothing until it is off the record, so a full heap keeps nobody inside.
 */
@SuppressWarnings("ReferenceEquality")
final class LeaseOwner {
  private enum Role {
    SCOPE,
    HANDLE,
    TRANSACTION
  }

  /** A lease, with a count of all its uses, and of those that are not transactions. */
  private record Shared(HoldLease lease, AtomicInteger uses, AtomicInteger callers) {
    LockSpec spec() {
      return lease.hold.spec;
    }
  }

  /** {@code user} is a caller, or a transaction. */
  private record Use(Shared shared, Role role, Object user) {}

  /** By name, with the innermost last. Guarded by this. */
  private Map<String, List<Use>> uses = new HashMap<>();

  static LeaseOwner of(Caller caller) {
    return (LeaseOwner) caller.owner();
  }

  synchronized boolean isEmpty() {
    return uses.isEmpty();
  }

  /** A further use of a lease that the caller may re-enter, if it has one. */
  @Nullable ManagedLease reenter(LockSpec spec, Caller caller, boolean scoped) {
    Use use;
    synchronized (this) {
      use = find(spec, spec.kind(), caller, scoped && spec.kind() != Kind.PERMITS, true);
      if (use == null) {
        return null;
      }
      ensureNoOtherTransactionWrites(use.shared.lease.hold, caller);
      if (use.role == Role.SCOPE) {
        use.shared.callers.incrementAndGet();
      } else if (!use.shared.callers.compareAndSet(0, 1)) {
        return null;
      }
      use.shared.uses.incrementAndGet();
    }
    return open(use.shared, caller, scoped, true);
  }

  synchronized void ensureNoOtherTransactionWrites(Hold hold, Caller caller) {
    for (Use use : named(hold.spec.name())) {
      if (use.shared.lease.hold == hold
          && hold.spec.weight() == hold.spec.capacity()
          && use.user instanceof Transaction other
          && other != caller.transaction()
          && caller.isWithin(other)
          && other.isOpen()) {
        throw Transaction.notCommitted(hold.spec.toString());
      }
    }
  }

  /** Takes charge of a new lease, even if it throws. */
  ManagedLease adopt(ManagedLease lease, Caller caller, boolean scoped) {
    Shared shared;
    try {
      shared = new Shared((HoldLease) lease, new AtomicInteger(1), new AtomicInteger(1));
    } catch (Throwable e) {
      lease.discard();
      throw e;
    }
    return open(shared, caller, scoped, false);
  }

  /** Puts on record a use that has been counted already. */
  private ManagedLease open(Shared shared, Caller caller, boolean scoped, boolean reenters) {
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
              return endUse(shared, role, caller);
            }
          };
      add(new Use(shared, role, caller));
      added = true;
      keepForTransaction(shared, caller); // Now, since another thread may close it.
      return view;
    } catch (Throwable e) {
      var unused = added && remove(shared, role, caller);
      discardUse(shared);
      throw e;
    }
  }

  /** Returns whether that was the last use. */
  private boolean endUse(Shared shared, Role role, Caller caller) {
    if (!remove(shared, role, caller) && role == Role.SCOPE) {
      throw LockExceptions.notHeld(shared.spec());
    }
    try {
      keepForTransaction(shared, caller);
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

  boolean hasScope(LockSpec spec, Caller caller) {
    return find(spec, spec.kind(), caller, true, false) != null;
  }

  /** Ends the innermost scope of this lock. Returns its lease if that is now to be closed. */
  @Nullable ManagedLease endScope(LockSpec spec, Caller caller) {
    Use use = find(spec, spec.kind(), caller, true, false);
    if (use == null) {
      throw LockExceptions.notHeld(spec);
    }
    return endUse(use.shared, Role.SCOPE, caller) ? use.shared.lease : null;
  }

  /** The caller's hold of the read or the write lock that has the spec's name, as for re-entry. */
  @Nullable Hold holdOf(LockSpec spec, Kind kind, Caller caller, boolean scoped) {
    Use use = find(spec, kind, caller, scoped, true);
    return use == null ? null : use.shared.lease.hold;
  }

  /** See {@link Holdings}. Any thread may close a handle, so a handle alone does not count. */
  synchronized long weightOf(String lock, Caller caller) {
    return named(LockSpec.nameOf(lock)).stream()
        .filter(use -> use.role != Role.HANDLE && caller.isWithin(use.user))
        .map(use -> use.shared.lease)
        .distinct()
        .filter(lease -> lease.hold.spec.id().equals(lock) && lease.isHeld())
        .mapToLong(lease -> lease.hold.spec.weight())
        .sum();
  }

  void keepScopesForTransaction(Caller caller) {
    all().stream()
        .filter(use -> use.role == Role.SCOPE)
        .forEach(use -> keepForTransaction(use.shared, caller));
  }

  /** The caller's own record takes it, which is not this one if it closes another's handle. */
  private static void keepForTransaction(Shared shared, Caller caller) {
    Transaction transaction = caller.transaction();
    ManagedLease kept = transaction == null ? null : of(caller).addUse(shared, transaction);
    if (transaction != null && kept != null) {
      try {
        transaction.keep(kept);
      } catch (Throwable e) {
        kept.discard();
        throw e;
      }
    }
  }

  /** Null if the transaction has one already. */
  private synchronized @Nullable ManagedLease addUse(Shared shared, Transaction transaction) {
    if (indexOf(shared, Role.TRANSACTION, transaction) >= 0) {
      return null;
    }
    ManagedLease view =
        new LeaseView(shared.lease, false) {
          @Override
          boolean end() {
            return remove(shared, Role.TRANSACTION, transaction)
                && shared.uses.decrementAndGet() == 0;
          }
        };
    add(new Use(shared, Role.TRANSACTION, transaction));
    shared.uses.incrementAndGet();
    return view;
  }

  void ensureHeld() {
    for (Use use : all()) {
      if (!use.shared.lease.isHeld() && use.shared.uses.get() > 0) {
        // A handle that is never closed must not stop a pooled thread for good.
        var unused = use.role == Role.HANDLE && remove(use.shared, Role.HANDLE, use.user);
        use.shared.lease.ensureHeld();
      }
    }
  }

  boolean hasAnyScope() {
    return all().stream().anyMatch(use -> use.role == Role.SCOPE);
  }

  /** The thread is gone. Ends all uses but its handles, and shows what is now to be released. */
  void end(Consumer<HoldLease> unused) {
    for (Use use : all()) {
      if (use.role != Role.HANDLE
          && remove(use.shared, use.role, use.user)
          && use.shared.uses.decrementAndGet() == 0) {
        unused.accept(use.shared.lease);
      }
    }
  }

  private synchronized List<Use> all() {
    return uses.values().stream().flatMap(List::stream).toList();
  }

  private List<Use> named(String name) {
    return uses.getOrDefault(name, List.of());
  }

  /** The innermost use with this kind and the spec's name: a scope, or one that is only kept. */
  private synchronized @Nullable Use find(
      LockSpec spec, Kind kind, Caller caller, boolean scope, boolean kept) {
    List<Use> named = named(spec.name());
    for (int i = named.size() - 1; i >= 0; i--) {
      Use use = named.get(i);
      LockSpec held = use.shared.spec();
      boolean counts =
          use.role == Role.TRANSACTION
              ? kept && use.shared.callers.get() == 0 && held.capacity() == spec.capacity()
              : scope && use.role == Role.SCOPE;
      if (counts
          && held.kind() == kind
          && (kind != Kind.PERMITS || held.weight() == spec.weight())
          && caller.isWithin(use.user)) {
        return use;
      }
    }
    return null;
  }

  private synchronized void add(Use use) {
    uses = uses.isEmpty() ? new HashMap<>() : uses; // A map never shrinks.
    uses.computeIfAbsent(use.shared.spec().name(), first -> new ArrayList<>(2)).add(use);
  }

  private synchronized boolean remove(Shared shared, Role role, Object user) {
    int at = indexOf(shared, role, user);
    if (at >= 0) {
      List<Use> named = named(shared.spec().name());
      named.remove(at);
      var unused = named.isEmpty() && uses.remove(shared.spec().name(), named);
    }
    return at >= 0;
  }

  private int indexOf(Shared shared, Role role, Object user) {
    List<Use> named = named(shared.spec().name());
    for (int at = named.size() - 1; at >= 0; at--) {
      Use use = named.get(at);
      if (use.shared == shared && use.role == role && use.user == user) {
        return at;
      }
    }
    return -1;
  }
}
