package dev.baton.spring.data;

import dev.baton.BatonException;
import dev.baton.LeaseLostException;
import dev.baton.internal.Transaction;
import dev.baton.lock.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** A transaction that Spring binds to a thread. This is bound too, while it is the current one. */
final class ThreadTransaction implements Transaction, TransactionSynchronization {
  private static final boolean HAS_JDBC =
      ClassUtils.isPresent("org.springframework.jdbc.datasource.ConnectionHolder", null);

  private final boolean allowSnapshots;
  private final List<Lease> kept = new ArrayList<>(1);
  private boolean open = true;
  private int isolation = -1;

  private ThreadTransaction(boolean allowSnapshots) {
    this.allowSnapshots = allowSnapshots;
  }

  static @Nullable ThreadTransaction current(boolean allowSnapshots) {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return null;
    }
    // Under JTA, a transaction may end on another thread, and stay bound to this one.
    if (TransactionSynchronizationManager.getResource(ThreadTransaction.class)
            instanceof ThreadTransaction bound
        && (bound.open
            || TransactionSynchronizationManager.getSynchronizations().contains(bound))) {
      return bound;
    }
    ThreadTransaction transaction = new ThreadTransaction(allowSnapshots);
    TransactionSynchronizationManager.registerSynchronization(transaction);
    transaction.resume();
    return transaction;
  }

  @Override
  public void beforeLock(String lock) {
    if (!allowSnapshots) {
      isolation = isolation < 0 ? readIsolation() : isolation;
      SnapshotRule.check(lock, isolation);
    }
  }

  /** The connection knows best: MySQL and MariaDB default to REPEATABLE READ. */
  private static int readIsolation() {
    Integer declared = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
    if (declared != null) {
      return declared;
    }
    int strictest = 0;
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      if (HAS_JDBC
          && resource instanceof ConnectionHolder holder
          && holder.getConnectionHandle() != null) {
        try {
          strictest = Math.max(strictest, holder.getConnection().getTransactionIsolation());
        } catch (SQLException e) {
          throw new BatonException("cannot read the transaction's isolation level", e);
        }
      }
    }
    return strictest;
  }

  @Override
  public void keep(Lease lease) {
    kept.add(lease);
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE; // Unbound before another synchronization starts a transaction.
  }

  @Override
  public void suspend() {
    TransactionSynchronizationManager.unbindResourceIfPossible(ThreadTransaction.class);
  }

  @Override
  public void resume() {
    suspend();
    TransactionSynchronizationManager.bindResource(ThreadTransaction.class, this);
  }

  @Override
  public void beforeCompletion() {
    open = false;
  }

  @Override
  public void afterCommit() {
    open = false; // It may have been registered after the commit.
  }

  /** The releases leave together. A loss no longer matters: the commit has been checked. */
  @Override
  public void afterCompletion(int status) {
    suspend();
    try {
      if (kept.size() == 1) {
        kept.get(0).close();
      } else {
        CompletableFuture<?>[] released =
            kept.stream().map(Lease::closeAsync).toArray(CompletableFuture<?>[]::new);
        Stream.of(released).forEach(each -> each.exceptionally(lost -> null).join());
      }
    } catch (LeaseLostException tooLateToMatter) {
      // As above.
    }
  }
}
