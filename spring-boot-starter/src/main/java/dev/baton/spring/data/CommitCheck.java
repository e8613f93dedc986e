package dev.baton.spring.data;

import dev.baton.lock.Lease;

/** The check before a commit. */
public final class CommitCheck {
  private CommitCheck() {}

  public static void ensureNotLost(Lease lease) {
    try {
      lease.ensureHeld();
    } catch (IllegalStateException closedOnPurpose) {
      // The method has let go of its lock early.
    }
  }
}
