package dev.baton.lock;

/**
 * How a framework shows Baton the database transaction of the calling thread. With it, a lock that
 * is released inside a transaction is kept until that ends, and the same thread can take it again.
 * The framework also calls {@link dev.baton.Baton#ensureLeasesOfThisThread} before each commit.
 */
public interface Transactions {
  boolean isOpen();

  /** Runs {@code action} on this thread when the open transaction has committed or rolled back. */
  void afterEnd(Runnable action);

  /** Throws if the open transaction must not take a lock, which is described for the message. */
  void beforeLock(String lock);
}
