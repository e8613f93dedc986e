package dev.baton.engine.lock;

import dev.baton.lock.Lease;
import java.util.concurrent.CompletableFuture;

/** A lease, with what Baton itself does to it. */
public interface ManagedLease extends Lease {
  /** Like {@link #closeAsync}, but the future waits for no user's code, and is for no user. */
  CompletableFuture<Void> release();

  /**
   * Ends a lease that its caller will never see or close, because of an Error. Other uses of the
   * same hold keep it. It never throws, and does nothing to a lease that has ended.
   */
  void discard();

  /** Releases a lease that no caller will look at, so that its loss is no news. */
  default CompletableFuture<Void> giveBack() {
    return release().exceptionally(lost -> null);
  }

  /** Gives it back, and does not wait. */
  default void abandon() {
    var unused = release();
  }
}
