package dev.baton.lock;

/**
 * A lock that a number of callers can hold at once, served in arrival order. Each lease is one
 * permit, which comes back if its holder dies. It is never reentrant.
 *
 * <p>While it is in use, a caller with another number of permits gets a {@link
 * dev.baton.BatonException}. An idle semaphore has no size.
 */
public interface DistributedSemaphore extends DistributedLock {
  /** This semaphore, with each lease standing for {@code count} permits. */
  DistributedLock permits(int count);

  /**
   * Changes the size while it is in use, and returns the semaphore to use from now on. Holders and
   * waiters carry on; after a cut, nobody enters until enough have left.
   */
  DistributedSemaphore resize(int permits);
}
