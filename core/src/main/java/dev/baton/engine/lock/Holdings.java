package dev.baton.engine.lock;

import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import org.jspecify.annotations.Nullable;

/** What a waiter cannot let go of until its wait has ended. */
public interface Holdings {
  /** How much it has of the lock with this {@link LockSpec#id}. Any thread may ask. */
  long weightOf(String lock);

  /** A hold of this client that lets the waiter pass the queue. */
  default @Nullable Hold downgraded() {
    return null;
  }
}
