package dev.baton.internal;

import dev.baton.BatonException;
import dev.baton.lock.Lease;

/** A database transaction. A lock that is released inside it is kept until it ends. */
public interface Transaction {
  /** Throws if it must not take a lock, which is described for the message. */
  void beforeLock(String lock);

  /** It has to close the lease once it has committed or rolled back. */
  void keep(Lease lease);

  /** Whether it can still write. */
  boolean isOpen();

  /**
   * For a caller that has suspended a transaction, and asks for a lock which that one works under.
   */
  static BatonException notCommitted(String lock) {
    return new BatonException(
        ("cannot take " + lock + " outside the transaction that has it: that has not committed, so")
            + " this would read what it is about to overwrite. Join that transaction"
            + " (Propagation.REQUIRED), or call this after its commit");
  }
}
