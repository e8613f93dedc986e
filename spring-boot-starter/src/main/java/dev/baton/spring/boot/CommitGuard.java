package dev.baton.spring.boot;

import dev.baton.Baton;
import dev.baton.internal.FrameworkHooks;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/**
 * Joins every Baton bean, the application's own too, to every transaction manager, which then
 * checks the thread's leases before it commits. A throw rolls back.
 */
final class CommitGuard
    implements BeanPostProcessor, TransactionExecutionListener, SmartInitializingSingleton {
  private final ObjectProvider<BatonProperties> settings;
  private final Set<FrameworkHooks> engines = new CopyOnWriteArraySet<>();
  private volatile @Nullable String opaqueBean;

  CommitGuard(ObjectProvider<BatonProperties> settings) {
    this.settings = settings;
  }

  /** Before another post-processor can wrap the bean. */
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof Baton baton) {
      join(baton, name);
    }
    return bean;
  }

  private void join(Baton baton, String name) {
    FrameworkHooks hooks = FrameworkHooks.of(baton);
    if (hooks != null) {
      hooks.respect(new SpringTransactions(settings.getObject().allowLocksInSnapshots()));
      engines.add(hooks);
    } else if (baton.lock("baton") != null) { // A mock has no locks.
      opaqueBean = name;
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (opaqueBean != null && engines.isEmpty()) {
      throw new IllegalStateException(
          ("The Baton bean '" + opaqueBean + "' wraps its locks, so they cannot be kept until a")
              + " commit. Make the Baton that it wraps a bean too, and mark the wrapper @Primary");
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
    if (bean instanceof Baton baton) { // A FactoryBean's product comes only here.
      join(baton, name);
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
