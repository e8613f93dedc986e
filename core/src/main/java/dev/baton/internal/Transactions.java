package dev.baton.internal;

import org.jspecify.annotations.Nullable;

/** How a framework shows Baton the database work of the calling thread. */
public interface Transactions {
  /** The same object for as long as one transaction lasts. */
  @Nullable Transaction current();

  /** The thread is about to block for a lock that it does not have. */
  default void beforeWait() {}

  /**
   * The thread has been granted a lock. False if waiters for a lock have the connections that it
   * would need.
   */
  default boolean hasConnectionForLock() {
    return true;
  }

  /** It has given the lock back for that reason, and asks again when this returns. */
  default void awaitConnection(long nanos) {}

  /** The thread has a new lock, so what it has read so far may be out of date. */
  default void afterLock() {}
}
