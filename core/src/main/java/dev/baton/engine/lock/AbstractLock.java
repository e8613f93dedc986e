package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Startup;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Inputs;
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

/** Every way of calling a lock, on top of three operations. */
abstract class AbstractLock implements DistributedLock, FrameworkHooks.Provider {
  final ThreadOwners owners;
  final Scheduler scheduler;
  final Startup startup;

  AbstractLock(ThreadOwners owners, Scheduler scheduler, Startup startup) {
    this.owners = owners;
    this.scheduler = scheduler;
    this.startup = startup;
  }

  /** Blocks, with regard to what the caller has. See {@link LockWait#block}. */
  abstract @Nullable ManagedLease take(long waitNanos, AcquireMode mode);

  /** A wait for new holds. */
  abstract LockWait newWait(long waitNanos);

  /** Ends the caller's innermost scope. */
  abstract void unlock();

  /** What it locks, in order. */
  abstract List<LockSpec> specs();

  @Override
  public final FrameworkHooks hooks() {
    return owners;
  }

  private @Nullable ManagedLease takeConnected(long waitNanos, AcquireMode mode) {
    BatonException notConnected = startup.await(Timing.GRACE_NANOS, mode.interruptible());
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
    PoolFuture<Lease> result = scheduler.callbackFuture();
    start(Inputs.nanos("wait", wait), result);
    return result;
  }

  final void start(long waitNanos, PoolFuture<? super ManagedLease> result) {
    BatonException notConnected = startup.failure();
    if (notConnected != null) {
      result.completeExceptionally(notConnected);
    } else {
      newWait(waitNanos).start(result);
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
