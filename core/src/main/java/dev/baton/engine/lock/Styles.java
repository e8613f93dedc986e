package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Inputs;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Every way of calling a lock, on top of three operations. */
abstract class Styles implements DistributedLock {
  /** Null if it was busy or interrupted, as the manner allows. An interrupt's flag stays set. */
  abstract @Nullable Lease take(long waitNanos, Manner manner);

  abstract CompletableFuture<Lease> takeAsync(long waitNanos);

  /** Ends this thread's innermost entry. */
  abstract void exit();

  private @Nullable Lease takeInterruptibly(Duration wait, Manner manner)
      throws InterruptedException {
    long waitNanos = Inputs.nanos("wait", wait);
    Lease lease = Thread.currentThread().isInterrupted() ? null : take(waitNanos, manner);
    if (lease == null && Thread.interrupted()) {
      throw new InterruptedException("interrupted while waiting for " + this);
    }
    return lease;
  }

  @Override
  public final Lease acquire(Duration wait) throws InterruptedException {
    return requireNonNull(takeInterruptibly(wait, Manner.ACQUIRE));
  }

  @Override
  public final Optional<Lease> tryAcquire() {
    return optional(take(0, Manner.TRY_NOW));
  }

  @Override
  public final Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return optional(takeInterruptibly(wait, Manner.TRY));
  }

  private static Optional<Lease> optional(@Nullable Lease lease) {
    try {
      return Optional.ofNullable(lease);
    } catch (Throwable e) {
      Leases.discard(lease);
      throw e;
    }
  }

  @Override
  public final CompletableFuture<Lease> acquireAsync(Duration wait) {
    return takeAsync(Inputs.nanos("wait", wait));
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T call(
      Duration wait, Call<T, X> body) throws X, InterruptedException {
    requireNonNull(body, "body must not be null");
    try (Lease scope = requireNonNull(takeInterruptibly(wait, Manner.ENTER))) {
      return body.call(scope);
    }
  }

  @Override
  public final Lock asLock() {
    return new JdkLock();
  }

  private final class JdkLock implements Lock {
    @Override
    public void lock() {
      take(Wait.ENDLESS_NANOS, Manner.LOCK);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
      takeInterruptibly(Inputs.FOREVER, Manner.ENTER);
    }

    @Override
    public boolean tryLock() {
      return take(0, Manner.TRY_LOCK_NOW) != null;
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
      return takeInterruptibly(Duration.ofNanos(Math.max(0, unit.toNanos(time))), Manner.TRY_LOCK)
          != null;
    }

    @Override
    public void unlock() {
      exit();
    }

    @Override
    public Condition newCondition() {
      throw new UnsupportedOperationException("a distributed lock has no conditions");
    }

    @Override
    public String toString() {
      return Styles.this.toString();
    }
  }
}
