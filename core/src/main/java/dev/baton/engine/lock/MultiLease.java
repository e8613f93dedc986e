package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** A lease for each of the sorted locks. It is lost as soon as one of them is. */
record MultiLease(Scheduler scheduler, List<LockSpec> sorted, List<ManagedLease> leases)
    implements ManagedLease {
  /** Each release ends by itself before this. It is for a timer or a stage that has failed. */
  private static final long LIMIT_NANOS = Timing.GRACE_NANOS * 6 / 5;

  /** It has room for all, so adding one cannot fail. */
  MultiLease(Scheduler scheduler, List<LockSpec> sorted) {
    this(scheduler, sorted, new ArrayList<>(sorted.size()));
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
    LockSpec wanted = LockSpec.exclusive(name, false, 0);
    int at = Collections.binarySearch(sorted, wanted, Comparator.comparing(LockSpec::name));
    if (at < 0) {
      throw LockExceptions.noSuchName(name);
    }
    return leases.get(at).token();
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
  public void close() {
    CompletableFuture<Void> released = release();
    try {
      if (scheduler.await(released, scheduler.now() + LIMIT_NANOS)) {
        released.join();
      }
    } catch (CompletionException e) {
      throw e.getCause() instanceof LeaseLostException lost ? lost : e;
    }
  }

  @Override
  public CompletableFuture<Void> closeAsync() {
    CompletableFuture<Void> released = release();
    if (released.isDone()) {
      return released;
    }
    PoolFuture<Void> done = scheduler.callbackFuture();
    scheduler.whenDone(released, LIMIT_NANOS, () -> done.finish(() -> released.getNow(null)));
    return done;
  }

  @Override
  public CompletableFuture<Void> release() {
    try {
      return CompletableFuture.allOf(
          leases.stream().map(ManagedLease::release).toArray(CompletableFuture<?>[]::new));
    } catch (Throwable e) {
      discard();
      throw e;
    }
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
