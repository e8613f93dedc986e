package dev.baton.spring.data;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryMetadata;
import io.r2dbc.spi.IsolationLevel;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.InfrastructureProxy;
import org.springframework.r2dbc.connection.ConnectionHolder;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.core.publisher.Mono;

/**
 * Checks the leases around an R2DBC transaction before it commits. A transaction manager's
 * listeners cannot see the subscription's context, but the connections that it asks for can.
 */
record R2dbcCommits(ConnectionFactory target) implements ConnectionFactory, InfrastructureProxy {
  static void guard(Object bean) {
    if (bean instanceof R2dbcTransactionManager manager && manager.getConnectionFactory() != null) {
      manager.setConnectionFactory(new R2dbcCommits(manager.getConnectionFactory()));
    }
  }

  /** The strictest among the transaction's connections, as JDBC numbers it. */
  static int isolation(TransactionContext context) {
    List<IsolationLevel> snapshots =
        List.of(IsolationLevel.REPEATABLE_READ, IsolationLevel.SERIALIZABLE);
    boolean hasSnapshot =
        context.getResources().values().stream()
            .anyMatch(
                resource ->
                    resource instanceof ConnectionHolder holder
                        && snapshots.stream()
                            .anyMatch(
                                level ->
                                    level.equals(
                                        holder.getConnection().getTransactionIsolationLevel())));
    return hasSnapshot ? TransactionDefinition.ISOLATION_REPEATABLE_READ : 0;
  }

  @Override
  public Publisher<? extends Connection> create() {
    return Mono.deferContextual(
        view -> {
          ReactiveScope scope = ReactiveScope.in(view);
          Mono<Connection> connection = Mono.from(target.create());
          return scope == null || !view.hasKey(TransactionContext.class)
              ? connection
              : connection.map(
                  opened -> checked(opened, scope, view.get(TransactionContext.class)));
        });
  }

  private static Connection checked(
      Connection connection, ReactiveScope scope, TransactionContext chain) {
    AtomicBoolean open = new AtomicBoolean();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          String name = method.getName();
          if (name.equals("beginTransaction") && !open.getAndSet(true)) {
            scope.countTransaction(chain, 1);
          } else if (name.matches("commitTransaction|rollbackTransaction|close")
              && open.getAndSet(false)) {
            scope.countTransaction(chain, -1);
          }
          return name.equals("commitTransaction")
              ? Mono.fromRunnable(scope::ensureHeld)
                  .then(Mono.defer(() -> Mono.from(connection.commitTransaction())))
              : AopUtils.invokeJoinpointUsingReflection(
                  connection, method, arguments == null ? new Object[0] : arguments);
        };
    return (Connection)
        Proxy.newProxyInstance(
            Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, handler);
  }

  @Override
  public ConnectionFactoryMetadata getMetadata() {
    return target.getMetadata();
  }

  /** So Spring finds the transaction's connection under the application's own factory. */
  @Override
  public Object getWrappedObject() {
    return target;
  }
}
