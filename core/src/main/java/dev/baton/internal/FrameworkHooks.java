package dev.baton.internal;

import dev.baton.lock.Locks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a framework needs from the engine, and an application does not. */
public interface FrameworkHooks {
  /** Implemented by the engine's locks, which a wrapper around a Baton hands out as they are. */
  interface Provider {
    FrameworkHooks hooks();
  }

  /** Null for a mock, or for a wrapper that also wraps each lock. */
  static @Nullable FrameworkHooks of(Locks locks) {
    return locks.lock("baton") instanceof Provider provider ? provider.hooks() : null;
  }

  /** Makes locks respect these transactions. Only the first call counts. */
  void respect(Transactions transactions);

  /** For a commit: throws if a lease is lost that the caller has taken and not released. */
  void ensureLeasesHeld();

  /** For a shutdown: waits until no other thread is in {@code call}, {@code run} or a JDK lock. */
  void awaitScopes(Duration timeout) throws InterruptedException;
}
