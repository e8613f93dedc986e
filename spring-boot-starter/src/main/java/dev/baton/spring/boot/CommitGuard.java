package dev.baton.spring.boot;

import dev.baton.internal.FrameworkHooks;
import dev.baton.lock.Locks;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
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
  private final Set<FrameworkHooks> engines = new CopyOnWriteArraySet<>();

  CommitGuard(ObjectProvider<BatonProperties> settings) {
    this.settings = settings;
  }

  private void join(Locks locks) {
    Object engine = locks.unwrap(FrameworkHooks.class);
    if (engine instanceof FrameworkHooks hooks) { // A mock has none.
      hooks.useTransactions(new SpringTransactions(settings.getObject().allowLocksInSnapshots()));
      engines.add(hooks);
    }
  }

  /** Waits until no other thread is inside a lock. */
  void awaitScopes(Duration timeout) throws InterruptedException {
    long startNanos = System.nanoTime();
    for (FrameworkHooks hooks : engines) {
      hooks.awaitScopes(timeout.minusNanos(System.nanoTime() - startNanos));
    }
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Locks locks) {
      join(locks);
    } else if (bean instanceof AbstractPlatformTransactionManager manager) {
      manager.addListener(this);
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    if (transaction.isNewTransaction()) {
      engines.forEach(FrameworkHooks::ensureLeasesHeld);
    }
  }
}
