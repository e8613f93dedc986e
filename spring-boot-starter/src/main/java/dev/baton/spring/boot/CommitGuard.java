package dev.baton.spring.boot;

import dev.baton.Baton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/**
 * Joins every Baton bean, the application's own too, to every transaction manager, which then
 * checks the thread's leases before it commits. A throw rolls back.
 */
final class CommitGuard implements BeanPostProcessor, TransactionExecutionListener {
  private final ObjectProvider<BatonProperties> settings;
  private final List<Baton> batons = new CopyOnWriteArrayList<>();

  CommitGuard(ObjectProvider<BatonProperties> settings) {
    this.settings = settings;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Baton made) {
      made.respect(new SpringTransactions(settings.getObject().allowLocksInSnapshots()));
      batons.add(made);
    } else if (bean instanceof AbstractPlatformTransactionManager manager) {
      manager.addListener(this);
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    if (transaction.isNewTransaction()) {
      batons.forEach(Baton::ensureLeasesOfThisThread);
    }
  }
}
