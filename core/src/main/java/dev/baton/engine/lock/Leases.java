package dev.baton.engine.lock;

import dev.baton.engine.Threads;
import dev.baton.lock.Lease;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What Baton itself does with a lease of any kind. */
final class Leases {
  private Leases() {}

  /** Like {@link Lease#closeAsync}, but the future waits for no user's code, and is for no user. */
  static CompletableFuture<Void> release(Lease lease) {
    if (lease instanceof View view) {
      return view.closeAsync(Leases::release);
    }
    return lease instanceof AllLeases all ? all.release() : ((TableLease) lease).closeAsync(true);
  }

  /** Releases a lease that no caller has seen, so that its loss is no news. */
  static CompletableFuture<Void> giveBack(Lease lease) {
    return release(lease).exceptionally(lost -> null);
  }

  /** Gives a lease back, and does not wait for Redis. */
  static void abandon(Lease lease) {
    var unused = release(lease);
  }

  /**
   * Ends a lease that its caller will never see or close, because of an Error. Other uses of the
   * same hold keep it. It never throws, and does nothing to a lease that has ended.
   */
  static void discard(@Nullable Lease lease) {
    try {
      if (lease instanceof TableLease held) {
        held.discard();
      } else if (lease instanceof View view) {
        discard(view.endOnce());
      } else if (lease instanceof AllLeases all) {
        discard(all.leases());
      }
    } catch (Throwable e) {
      Threads.report(e);
    }
  }

  static void discard(List<Lease> leases) {
    for (int i = 0; i < leases.size(); i++) {
      discard(leases.get(i));
    }
  }
}
