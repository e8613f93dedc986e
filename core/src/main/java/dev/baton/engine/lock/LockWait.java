package dev.baton.engine.lock;

import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.store.LockSpec;
import org.jspecify.annotations.Nullable;

/** One caller's wait for a lease. It either blocks or is started, and only once. */
public interface LockWait {
  /** Makes the waits for one lock. Bridges and listeners wrap it. */
  interface Factory<W extends LockWait> {
    /** {@code holdings} is null if the caller has no other lock. */
    W newWait(LockSpec spec, long waitNanos, @Nullable Holdings holdings);
  }

  /** Null if it was busy or interrupted, as the mode allows. An interrupt's flag stays set. */
  @Nullable ManagedLease block(AcquireMode mode);

  /** Completing the future in any other way leaves the queue. */
  void start(PoolFuture<? super ManagedLease> result);

  /** For a caller who will never look at the result. Never throws. */
  void discard();
}
