package dev.baton.engine.lock;

import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.internal.Caller;
import dev.baton.internal.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call's way through its owner's record: it re-enters what it can, and adopts the rest. */
final class Acquisition implements Holdings {
  private final List<LockSpec> specs;
  private final LeaseOwner owner;
  private final Caller caller;
  private final boolean scoped;
  private final @Nullable ManagedLease[] uses;
  private @Nullable Hold downgraded;

  /** Those that need a new hold. */
  List<LockSpec> wanted;

  Acquisition(List<LockSpec> specs, LeaseOwner owner, Caller caller, boolean scoped) {
    this.specs = specs;
    this.owner = owner;
    this.caller = caller;
    this.scoped = scoped;
    this.uses = new ManagedLease[specs.size()];
    this.wanted = specs;
  }

  /** Throws if a rule forbids the call. Then, as after any failure, it has to be discarded. */
  void reenter() {
    if (!owner.isEmpty()) {
      wanted = new ArrayList<>();
      for (int i = 0; i < uses.length; i++) {
        uses[i] = owner.reenter(specs.get(i), caller, scoped);
        var unused = uses[i] == null && wanted.add(specs.get(i));
      }
    }
    if (wanted.isEmpty()) {
      return;
    }
    LockSpec first = wanted.get(0);
    Hold writing =
        first.kind() == Kind.READ ? owner.holdOf(first, Kind.WRITE, caller, scoped) : null;
    Transaction transaction = caller.transaction();
    if (writing != null) {
      owner.ensureNoOtherTransactionWrites(writing, caller);
      downgraded = writing;
    } else if (transaction != null) {
      transaction.beforeLock(first.toString());
    }
  }

  /** Null if the caller has no other lock. */
  @Nullable Holdings holdings() {
    return owner.isEmpty() ? null : this;
  }

  @Override
  public long weightOf(String lock) {
    return owner.weightOf(lock, caller);
  }

  @Override
  public @Nullable Hold downgraded() {
    return downgraded;
  }

  /** Takes charge of the new leases, even if it throws. Returns a use of each lock, in order. */
  List<ManagedLease> adopt(List<ManagedLease> granted) {
    int next = 0;
    try {
      for (int i = 0; i < uses.length; i++) {
        uses[i] = uses[i] != null ? uses[i] : owner.adopt(granted.get(next++), caller, scoped);
      }
      return List.of(uses);
    } finally {
      while (next < granted.size()) {
        granted.get(next++).discard();
      }
    }
  }

  /** Never throws. */
  void discard() {
    for (ManagedLease use : uses) {
      if (use != null) {
        use.discard();
      }
    }
  }
}
