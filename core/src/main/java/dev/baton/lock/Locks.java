package dev.baton.lock;

import dev.baton.internal.FrameworkHooks;
import java.util.Collection;

/**
 * Distributed locks of every kind. It is thread-safe: make one for the application, and close it at
 * shutdown.
 *
 * <p>A name is any text of 1 to 1,024 bytes in UTF-8, taken exactly as it is. Each kind of lock has
 * its own names, and only {@link #lockAll} shares those of {@link #lock}.
 */
public interface Locks extends AutoCloseable {
  /** An exclusive lock. Processes take turns in arrival order; a process's threads share a turn. */
  default DistributedLock lock(String name) {
    return lock(name, LockOptions.defaults());
  }

  DistributedLock lock(String name, LockOptions options);

  /** The same lock as {@link #lock(String)}, with strict arrival order among its fair callers. */
  default DistributedLock fairLock(String name) {
    return fairLock(name, LockOptions.defaults());
  }

  DistributedLock fairLock(String name, LockOptions options);

  /**
   * The exclusive locks of all these names, taken in sorted order and kept all or none. Tokens come
   * from {@link Lease#token(String)}. Duplicates count once, and with no names it is always free.
   */
  default DistributedLock lockAll(Collection<String> names) {
    return lockAll(names, LockOptions.defaults());
  }

  DistributedLock lockAll(Collection<String> names, LockOptions options);

  default DistributedReadWriteLock readWriteLock(String name) {
    return readWriteLock(name, LockOptions.defaults());
  }

  DistributedReadWriteLock readWriteLock(String name, LockOptions options);

  default DistributedSemaphore semaphore(String name, int permits) {
    return semaphore(name, permits, LockOptions.defaults());
  }

  DistributedSemaphore semaphore(String name, int permits, LockOptions options);

  /** Enters this process as a candidate. Candidates lead in the order in which they came. */
  Election election(String name, Election.Listener listener);

  /**
   * As in JDBC, reaches what lies behind any wrappers. The Spring Boot starter uses it to join
   * locks to transactions. A wrapper that also wraps each lock has to pass this call on.
   */
  default <T> T unwrap(Class<T> type) {
    if (lock("baton") instanceof FrameworkHooks.Provider lock && type.isInstance(lock.hooks())) {
      return type.cast(lock.hooks());
    }
    throw new IllegalStateException(
        getClass().getName()
            + " has no "
            + type.getSimpleName()
            + "; a wrapper has to pass unwrap() on");
  }

  /**
   * Fails every waiter, ends every lease as lost, frees the locks and disconnects. It returns
   * within 2 s; what the server has not heard of by then is free within one lease.
   */
  @Override
  void close();
}
