package dev.baton.internal;

import org.jspecify.annotations.Nullable;

/**
 * How a framework shows Baton the caller's database transaction. With it, a lock that is released
 * inside a transaction is kept until that ends, and the same caller can take it again.
 */
public interface Transactions {
  /** Something that stands for the open transaction for as long as it lasts, or null. */
  @Nullable Object current();

  /** Runs {@code action} on this thread when the open transaction has committed or rolled back. */
  void afterEnd(Runnable action);

  /** Throws if the open transaction must not take a lock, which is described for the message. */
  void beforeLock(String lock);
}
