package dev.baton.spring.boot;

import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;

import dev.baton.BatonException;
import dev.baton.internal.Transactions;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Shows Baton the transactions that Spring binds to a thread. */
record SpringTransactions(boolean allowSnapshots) implements Transactions {
  private static final boolean HAS_JDBC =
      ClassUtils.isPresent("org.springframework.jdbc.datasource.ConnectionHolder", null);

  /** Bound to the thread under its own class, for as long as its transaction is the current one. */
  private static final class Marker implements TransactionSynchronization {
    private boolean ending;

    @Override
    public void suspend() {
      TransactionSynchronizationManager.unbindResourceIfPossible(Marker.class);
    }

    @Override
    public void resume() {
      suspend();
      TransactionSynchronizationManager.bindResource(Marker.class, this);
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE; // Gone before another synchronization starts a transaction.
    }

    @Override
    public void beforeCompletion() {
      ending = true;
    }

    @Override
    public void afterCompletion(int status) {
      suspend();
    }
  }

  @Override
  public @Nullable Object current() {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return null;
    }
    // Under JTA, a transaction may end on another thread, and leave its marker on this one.
    if (!(TransactionSynchronizationManager.getResource(Marker.class) instanceof Marker bound)
        || (bound.ending
            && !TransactionSynchronizationManager.getSynchronizations().contains(bound))) {
      Marker marker = new Marker();
      TransactionSynchronizationManager.registerSynchronization(marker);
      marker.resume();
    }
    return TransactionSynchronizationManager.getResource(Marker.class);
  }

  @Override
  public void afterEnd(Runnable action) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            action.run();
          }
        });
  }

  @Override
  public void beforeLock(String lock) {
    if (!allowSnapshots && isolation() >= ISOLATION_REPEATABLE_READ) {
      throw new BatonException(
          "cannot take "
              + lock
              + " inside a transaction at REPEATABLE READ or stricter, whose snapshot may be older than the lock."
              + " Take the lock before the transaction begins (put @WithLock on the outermost @Transactional method),"
              + " use READ COMMITTED, or set baton.allow-locks-in-snapshots=true");
    }
  }

  /** The connection knows best: MySQL and MariaDB default to REPEATABLE READ. */
  private static int isolation() {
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
}
