package dev.baton.engine.lock;

import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A lease for each of the sorted locks. It is lost as soon as one of them is. */
final class MultiLease extends ManagedLease {
  private final List<LockSpec> sorted;

  /** It has room for all, so adding one cannot fail. */
  final List<ManagedLease> leases;

  MultiLease(Scheduler scheduler, List<LockSpec> sorted) {
    super(scheduler);
    this.sorted = sorted;
    this.leases = new ArrayList<>(sorted.size());
  }

  @Override
  public long token() {
    if (leases.size() != 1) {
      throw new IllegalStateException(
          "this lease has " + leases.size() + " locks: use token(name)");
    }
    return leases.get(0).token();
  }

  @Override
  public long token(String name) {
    int at = indexOf(sorted, name);
    if (at < 0) {
      throw LockExceptions.noSuchName(name);
    }
    return leases.get(at).token();
  }

  static int indexOf(List<LockSpec> sorted, String name) {
    LockSpec wanted = LockSpec.exclusive(name, false, 0);
    return Collections.binarySearch(sorted, wanted, Comparator.comparing(LockSpec::name));
  }

  @Override
  public boolean isHeld() {
    for (int i = 0; i < leases.size(); i++) {
      if (!leases.get(i).isHeld()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void ensureHeld() {
    leases.forEach(Lease::ensureHeld);
  }

  @Override
  public void onLost(Consumer<LossReason> listener) {
    // One for all, so it is called once, and none of the locks passes on before it is done.
    LossListener shared = LossListener.of(listener, scheduler);
    leases.forEach(lease -> lease.onLost(shared));
  }

  @Override
  CompletableFuture<Void> release(SendMode mode) {
    List<CompletableFuture<Void>> each =
        IntStream.range(0, leases.size()) // They leave together, with the last.
            .mapToObj(
                at ->
                    leases
                        .get(at)
                        .release(at < leases.size() - 1 ? SendMode.LATER : SendMode.WRITE))
            .toList();
    CompletableFuture<Void> all =
        CompletableFuture.allOf(each.toArray(CompletableFuture<?>[]::new));
    if (each.stream().anyMatch(CompletableFuture::isCompletedExceptionally)) {
      // A silent store must not hide the loss.
      scheduler.whenDone(
          all, Timing.GRACE_NANOS / 2, () -> each.forEach(one -> one.complete(null)));
    }
    return all;
  }

  @Override
  public void discard() {
    for (int i = 0; i < leases.size(); i++) {
      leases.get(i).discard();
    }
  }

  @Override
  public String toString() {
    return leases.toString();
  }
}
