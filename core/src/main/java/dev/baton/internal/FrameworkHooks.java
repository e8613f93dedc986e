package dev.baton.internal;

import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** What a framework needs from the engine, and an application does not. */
public interface FrameworkHooks {
  /** Implemented by the engine's locks, which most wrappers around a Baton hand out as they are. */
  interface Provider {
    FrameworkHooks hooks();

    /** Like {@code call} for a caller that is no thread: reentrant, and kept by its transaction. */
    CompletableFuture<Lease> enter(Caller caller, Duration wait);
  }

  /** Makes the locks of threads respect these transactions. Only the first call counts. */
  void useTransactions(Transactions transactions);

  /** Whether the thread has taken a lease that it has not released. */
  boolean hasLeases();

  /** The thread's new transaction works under the locks that it is inside. */
  void transactionBegan();

  /** For a commit: throws if a lease is lost that the thread has taken and not released. */
  void ensureLeasesHeld();

  /** For a shutdown: waits until no other thread is in {@code call}, {@code run} or a JDK lock. */
  void awaitScopes(Duration timeout) throws InterruptedException;

  /** After {@code buildInBackground}, waits as a first call would. */
  void awaitStart();

  Object newOwner();
}
