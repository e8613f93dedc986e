package dev.baton.spring.advice;

import dev.baton.lock.Lease;
import org.jspecify.annotations.Nullable;

/** Runs a method with its lease within reach. */
public final class Running {
  private static final ThreadLocal<@Nullable Lease> LEASE = new ThreadLocal<>();

  private Running() {}

  public static Lease lease() {
    Lease lease = LEASE.get();
    if (lease == null) {
      throw new IllegalStateException("this thread is not in a @WithLock or @RunOnce method");
    }
    return lease;
  }

  static @Nullable Object under(Lease lease, Advisor.Rest rest) throws Exception {
    Lease outer = LEASE.get();
    LEASE.set(lease);
    try {
      return rest.run();
    } finally {
      LEASE.set(outer);
    }
  }
}
