package dev.baton.engine.lock;

import dev.baton.engine.Threads;
import dev.baton.lock.Lease;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Baton itself does with a lease of any kind. */
final class Leases {
  private Leases() {}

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
