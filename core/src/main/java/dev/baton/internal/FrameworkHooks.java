package dev.baton.internal;

import java.time.Duration;

/** What a framework needs from the engine, and an application does not. */
public interface FrameworkHooks {
  /** Implemented by the engine's locks, which most wrappers around a Baton hand out as they are. */
  interface Provider {
    FrameworkHooks hooks();
  }

  /** Makes locks respect these transactions. Only the first call counts. */
  void useTransactions(Transactions transactions);

  /** For a commit: throws if a lease is lost that the caller has taken and not released. */
  void ensureLeasesHeld();

  /** For a shutdown: waits until no other thread is in {@code call}, {@code run} or a JDK lock. */
  void awaitScopes(Duration timeout) throws InterruptedException;
}
