package dev.baton.spring.data;

import dev.baton.internal.FrameworkHooks;
import dev.baton.lock.Locks;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Joins every bean of locks, the application's own too, to every transaction manager, which then
 * checks the caller's leases before it commits. A throw rolls back.
 */
public final class CommitGuard implements BeanPostProcessor, TransactionExecutionListener {
  private static final boolean HAS_R2DBC =
      ClassUtils.isPresent(
          "org.springframework.r2dbc.connection.R2dbcTransactionManager",
          CommitGuard.class.getClassLoader());

  private final Supplier<ThreadTransactions> transactions;
  private final Runnable checkOtherLeases;

  /**
   * {@code checkOtherLeases} is for those that the thread works under, but has not taken itself.
   */
  public CommitGuard(ObjectProvider<ThreadTransactions> transactions, Runnable checkOtherLeases) {
    this.transactions = SingletonSupplier.of(transactions::getObject)::obtain;
    this.checkOtherLeases = checkOtherLeases;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Locks locks) {
      Object engine = locks.unwrap(FrameworkHooks.class);
      if (engine instanceof FrameworkHooks hooks) { // A mock has none.
        transactions.get().serve(hooks);
      }
    } else if (bean instanceof AbstractPlatformTransactionManager manager) {
      manager.addListener(this);
      manager.addListener(transactions.get().spareConnection());
    } else if (HAS_R2DBC) {
      R2dbcCommits.guard(bean);
    }
    return bean;
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    for (FrameworkHooks hooks : transactions.get().engines) {
      if (failure == null && hooks.hasLeases()) {
        hooks.transactionBegan();
        transactions.get().afterBegin();
      }
    }
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    if (transaction.isNewTransaction()) {
      transactions.get().engines.forEach(FrameworkHooks::ensureLeasesHeld);
      checkOtherLeases.run();
      transactions.get().beforeCommit();
    }
  }

  /** Waits until no other thread is inside a lock. */
  public void awaitScopes(Duration timeout) throws InterruptedException {
    long startNanos = System.nanoTime();
    for (FrameworkHooks hooks : transactions.get().engines) {
      hooks.awaitScopes(timeout.minusNanos(System.nanoTime() - startNanos));
    }
  }
}
