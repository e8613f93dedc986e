package dev.baton.internal;

import org.jspecify.annotations.Nullable;

/** Who takes or closes a lease: a thread, or one subscription to a reactive method. */
public interface Caller {
  /** Its record of leases, from {@link FrameworkHooks#newOwner}. Nested callers share one. */
  Object owner();

  /** Whether it runs inside this caller or transaction, and so may use its leases. */
  boolean isWithin(Object callerOrTransaction);

  @Nullable Transaction transaction();
}
