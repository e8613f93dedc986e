package dev.baton.spring.boot;

import dev.baton.Baton;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/**
 * Makes every transaction manager check the thread's leases before it commits. A throw rolls back.
 */
final class CommitGuard implements BeanPostProcessor, TransactionExecutionListener {
  private volatile @Nullable Baton baton;

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Baton made) {
      baton = made;
    } else if (bean instanceof AbstractPlatformTransactionManager manager) {
      manager.addListener(this);
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    Baton made = baton;
    if (made != null && transaction.isNewTransaction()) {
      made.ensureLeasesOfThisThread();
    }
  }
}
