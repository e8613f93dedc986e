package dev.baton.engine.lock;

import dev.baton.internal.Transaction;
import dev.baton.internal.Transactions;
import dev.baton.lock.Lease;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A thread that asks for a lock asynchronously and then waits for it has, in effect, blocked for
 * it.
 */
final class JoinedLease implements Runnable {
  private final CompletableFuture<Lease> granted;
  private final String lock;
  private final Transactions transactions;
  private final Thread asker = Thread.currentThread();
  private final @Nullable Transaction askedIn;
  private boolean seen;

  JoinedLease(CompletableFuture<Lease> granted, String lock, Transactions transactions) {
    this.granted = granted;
    this.lock = lock;
    this.transactions = transactions;
    this.askedIn = transactions.current();
  }

  @Override
  public void run() {
    if (!Thread.currentThread().equals(asker) || seen || granted.isCompletedExceptionally()) {
      return;
    }
    ManagedLease lease = (ManagedLease) granted.getNow(null);
    if (lease != null && lease.isHeld()) {
      seen = true;
      try {
        if (askedIn != null && askedIn.isOpen()) {
          askedIn.beforeLock(lock);
        }
        transactions.afterLock();
      } catch (Throwable e) {
        lease.discard();
        throw e;
      }
    }
  }
}
