package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.BatonException;
import dev.baton.engine.runtime.OutageLimit;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.internal.Caller;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Inputs;
import dev.baton.internal.Transactions;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every way of calling a lock, on top of one wait. */
abstract class AbstractLock implements DistributedLock, FrameworkHooks.Provider {
  final ThreadOwners owners;
  final Scheduler scheduler;
  final OutageLimit outageLimit;

  AbstractLock(ThreadOwners owners, Scheduler scheduler, OutageLimit outageLimit) {
    this.owners = owners;
    this.scheduler = scheduler;
    this.outageLimit = outageLimit;
  }

  /** A wait for new holds of these of its locks. */
  abstract LockWait newWait(List<LockSpec> wanted, long waitNanos, @Nullable Holdings holdings);

  /** One lease for a use of each of its locks. */
  abstract ManagedLease combine(List<ManagedLease> uses);

  /** Ends the caller's innermost scope. */
  abstract void unlock();

  /** What it locks, in order. */
  abstract List<LockSpec> specs();

  @Override
  public final FrameworkHooks hooks() {
    return owners;
  }

  private @Nullable ManagedLease take(long waitNanos, AcquireMode mode) {
    Kind kind = specs().isEmpty() ? Kind.EXCLUSIVE : specs().get(0).kind();
    if (kind == Kind.WRITE && !mayWrite(owners, mode)) {
      return null;
    }
    Transactions transactions = owners.transactions();
    // A worker number or a cache's loader has nothing to do with the caller's data.
    if ((transactions == null && !mode.scoped()) || kind == Kind.WORKER || kind == Kind.LOADER) {
      return newWait(specs(), waitNanos, owners.holdings()).block(mode);
    }
    Acquisition acquisition = new Acquisition(specs(), owners.owner(), owners, mode.scoped());
    ManagedLease lease = null;
    try {
      acquisition.reenter();
      if (acquisition.wanted.isEmpty()) {
        lease = adopt(acquisition, null);
        return lease;
      }
      ManagedLease granted =
          transactions == null
              ? newWait(acquisition.wanted, waitNanos, acquisition.holdings()).block(mode)
              : blockUntilUsable(acquisition, waitNanos, mode, transactions);
      ManagedLease adopted = granted == null ? null : adopt(acquisition, granted);
      if (adopted != null && transactions != null && acquisition.downgraded() == null) {
        transactions.afterLock();
      }
      lease = adopted;
      return lease;
    } finally {
      if (lease == null) {
        acquisition.discard();
      }
    }
  }

  private @Nullable ManagedLease blockUntilUsable(
      Acquisition acquisition, long waitNanos, AcquireMode mode, Transactions transactions) {
    transactions.beforeWait();
    long startNanos = scheduler.now();
    ManagedLease granted =
        newWait(acquisition.wanted, waitNanos, acquisition.holdings()).block(mode);
    if (granted == null) {
      return null;
    }
    try {
      if (transactions.hasConnectionForLock()) {
        return granted;
      }
      scheduler.await(granted.giveBack(), scheduler.now() + Timing.GRACE_NANOS);
    } catch (Throwable e) {
      granted.discard();
      throw e;
    }
    transactions.awaitConnection(waitNanos - (scheduler.now() - startNanos));
    long leftNanos =
        waitNanos == QueueWait.ENDLESS_NANOS
            ? waitNanos
            : Math.max(0, waitNanos - (scheduler.now() - startNanos));
    return newWait(acquisition.wanted, leftNanos, acquisition.holdings()).block(mode);
  }

  /** A reader may not wait for the write lock, since two such readers would wait for each other. */
  private boolean mayWrite(Caller caller, AcquireMode mode) {
    LockSpec spec = specs().get(0);
    LeaseOwner owner = LeaseOwner.of(caller);
    if (owner.holdOf(spec, Kind.READ, caller, true) == null
        || owner.holdOf(spec, Kind.WRITE, caller, true) != null) {
      return true;
    } else if (mode.scoped() && !mode.throwsIfBusy()) {
      return false;
    }
    throw new IllegalStateException(
        ("cannot upgrade to " + spec + ": the caller holds it for reading, or its transaction")
            + " keeps it so until the commit. Take the write lock first");
  }

  final ManagedLease adopt(Acquisition acquisition, @Nullable ManagedLease granted) {
    return combine(
        acquisition.adopt(
            granted instanceof MultiLease all
                ? all.leases
                : granted == null ? List.of() : List.of(granted)));
  }

  @Override
  public final CompletableFuture<Lease> enter(Caller caller, Duration wait) {
    Acquisition acquisition = new Acquisition(specs(), LeaseOwner.of(caller), caller, true);
    try {
      if (!specs().isEmpty() && specs().get(0).kind() == Kind.WRITE) {
        mayWrite(caller, AcquireMode.ENTER);
      }
      acquisition.reenter();
      return acquisition.wanted.isEmpty()
          ? CompletableFuture.completedFuture(adopt(acquisition, null))
          : startAndAdopt(acquisition, Inputs.nanos("wait", wait));
    } catch (Throwable e) {
      acquisition.discard();
      throw e;
    }
  }

  private PoolFuture<Lease> startAndAdopt(Acquisition acquisition, long waitNanos) {
    PoolFuture<ManagedLease> granted = scheduler.callbackFuture();
    PoolFuture<Lease> result = granted.newIncompleteFuture();
    start(acquisition.wanted, waitNanos, acquisition.holdings(), granted);
    var unused =
        granted
            .thenApply(lease -> adopt(acquisition, lease))
            .whenComplete(
                (lease, failure) -> {
                  if (failure != null) {
                    acquisition.discard();
                    result.completeExceptionally(requireNonNullElse(failure.getCause(), failure));
                  } else if (!result.complete(lease)) {
                    lease.abandon();
                  }
                });
    var ignored = result.whenComplete((lease, failure) -> granted.cancel(false));
    return result;
  }

  private @Nullable ManagedLease takeConnected(long waitNanos, AcquireMode mode) {
    BatonException notConnected =
        outageLimit.awaitConnection(Timing.GRACE_NANOS, mode.interruptible());
    if (notConnected == null) {
      return take(waitNanos, mode);
    } else if (mode.interruptible() && Thread.currentThread().isInterrupted()) {
      return null;
    }
    throw notConnected;
  }

  private @Nullable ManagedLease takeInterruptibly(Duration wait, AcquireMode mode)
      throws InterruptedException {
    long waitNanos = Inputs.nanos("wait", wait);
    ManagedLease lease =
        Thread.currentThread().isInterrupted() ? null : takeConnected(waitNanos, mode);
    if (lease == null && Thread.interrupted()) {
      throw new InterruptedException("interrupted while waiting for " + this);
    }
    return lease;
  }

  @Override
  public final Lease acquire(Duration wait) throws InterruptedException {
    return requireNonNull(takeInterruptibly(wait, AcquireMode.ACQUIRE));
  }

  @Override
  public final Optional<Lease> tryAcquire() {
    return optional(takeConnected(0, AcquireMode.TRY_NOW));
  }

  @Override
  public final Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return optional(takeInterruptibly(wait, AcquireMode.TRY));
  }

  private static Optional<Lease> optional(@Nullable ManagedLease lease) {
    try {
      return Optional.ofNullable(lease);
    } catch (Throwable e) {
      requireNonNull(lease).discard();
      throw e;
    }
  }

  @Override
  public final CompletableFuture<Lease> acquireAsync(Duration wait) {
    long waitNanos = Inputs.nanos("wait", wait);
    Transactions transactions = owners.transactions();
    if (transactions != null && !specs().isEmpty()) {
      transactions.beforeWait();
      // It is on nobody's record, but the transaction of whoever closes it keeps it.
      PoolFuture<Lease> lease =
          startAndAdopt(new Acquisition(specs(), new LeaseOwner(), owners, false), waitNanos);
      lease.afterJoin(new JoinedLease(lease, toString(), transactions));
      return lease;
    }
    PoolFuture<Lease> result = scheduler.callbackFuture();
    start(specs(), waitNanos, null, result);
    return result;
  }

  final void start(
      List<LockSpec> wanted,
      long waitNanos,
      @Nullable Holdings holdings,
      PoolFuture<? super ManagedLease> result) {
    BatonException notConnected = outageLimit.awaitConnection(0, false);
    if (notConnected != null) {
      result.completeExceptionally(notConnected);
    } else {
      newWait(wanted, waitNanos, holdings).start(result);
    }
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T call(
      Duration wait, Call<T, X> body) throws X, InterruptedException {
    requireNonNull(body, "body must not be null");
    try (Lease scope = requireNonNull(takeInterruptibly(wait, AcquireMode.ENTER))) {
      return body.call(scope);
    }
  }

  @Override
  public final Lock asLock() {
    return new JdkLock();
  }

  /** Two are equal if one can unlock what the other has locked. */
  private final class JdkLock implements Lock {
    @Override
    public void lock() {
      takeConnected(QueueWait.ENDLESS_NANOS, AcquireMode.LOCK);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
      takeInterruptibly(Inputs.FOREVER, AcquireMode.ENTER);
    }

    @Override
    public boolean tryLock() {
      return takeConnected(0, AcquireMode.TRY_LOCK_NOW) != null;
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
      Duration wait = Duration.ofNanos(Math.max(0, unit.toNanos(time)));
      return takeInterruptibly(wait, AcquireMode.TRY_LOCK) != null;
    }

    @Override
    public void unlock() {
      AbstractLock.this.unlock();
    }

    @Override
    public Condition newCondition() {
      throw new UnsupportedOperationException("a distributed lock has no conditions");
    }

    private List<?> identity() {
      Stream<?> locks =
          specs().stream().map(spec -> List.of(spec.kind(), spec.name(), spec.weight()));
      return List.of(owners, locks.toList());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof JdkLock that && identity().equals(that.identity());
    }

    @Override
    public int hashCode() {
      return identity().hashCode();
    }

    @Override
    public String toString() {
      return AbstractLock.this.toString();
    }
  }
}
