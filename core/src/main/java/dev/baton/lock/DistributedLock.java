package dev.baton.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.RedisUnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * A named lock, shared by every process on one Redis and namespace. This object is a cheap,
 * thread-safe description: it holds nothing and needs no closing.
 *
 * <p>A lock counts as busy only when it is known to be. If Redis cannot say, a call throws {@link
 * RedisUnavailableException}, at most 2 s after its wait has run out.
 */
public interface DistributedLock {
  /**
   * Waits for the lock. Not reentrant: two leases exclude each other even on one thread.
   *
   * @throws LockTimeoutException if someone else still has it after {@code wait}
   */
  Lease acquire(Duration wait) throws InterruptedException;

  /** Takes the lock if it is free now. Empty only when someone else has it. Ignores interrupts. */
  Optional<Lease> tryAcquire();

  /** Waits for the lock. Empty only when someone else still has it after {@code wait}. */
  Optional<Lease> tryAcquire(Duration wait) throws InterruptedException;

  /**
   * Like {@link #acquire}, but holds no thread while waiting. Cancelling the future leaves the
   * queue. It completes on a callback thread, where dependent stages may block. Past the limit on
   * waiting calls, it has failed already.
   */
  CompletableFuture<Lease> acquireAsync(Duration wait);

  /**
   * Runs {@code body} under the lock and returns its result. Reentrant on the calling thread.
   *
   * @throws LockTimeoutException if someone else still has the lock after {@code wait}
   * @throws LeaseLostException if the lease was lost before {@code body} returned
   */
  <T extends @Nullable Object, X extends Exception> T call(Duration wait, Call<T, X> body)
      throws X, InterruptedException;

  /** Like {@link #call}, for a body with no result. */
  default <X extends Exception> void run(Duration wait, Run<X> body)
      throws X, InterruptedException {
    requireNonNull(body, "body must not be null");
    call(
        wait,
        lease -> {
          body.run(lease);
          return true;
        });
  }

  /**
   * This lock as a JDK lock: bound to the thread, reentrant, and without conditions. It shares one
   * count per thread and name with {@link #call} and {@link #run}. A thread that dies frees it.
   * Views of the same lock from one Baton are equal.
   */
  Lock asLock();

  /** Work that runs under a lock and has a result. */
  @FunctionalInterface
  interface Call<T extends @Nullable Object, X extends Exception> {
    T call(Lease lease) throws X;
  }

  /** Work that runs under a lock. */
  @FunctionalInterface
  interface Run<X extends Exception> {
    void run(Lease lease) throws X;
  }
}
