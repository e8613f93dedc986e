package dev.baton.lock;

/**
 * Many readers or one writer, in arrival order, so that new readers queue behind a waiting writer.
 *
 * <p>Thread-bound holds know of each other. A reader re-enters past a queued writer; a writer gets
 * the read lock at once, and may keep it after its write lock; a reader that asks for the write
 * lock gets an {@link IllegalStateException}, since two such readers would wait for each other;
 * from a JDK lock's {@code tryLock} it gets false. A lock that a transaction keeps counts as its
 * thread's.
 */
public interface DistributedReadWriteLock {
  DistributedLock read();

  DistributedLock write();

  /**
   * Exchanges a lease from {@link #write}'s {@code acquire} for a read lease, with no writer in
   * between. If it throws, the write lease is still the caller's to close.
   */
  Lease downgrade(Lease write);
}
