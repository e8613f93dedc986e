package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Locks;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.support.TransactionTemplate;

/** Baton is an interface, so an application can wrap it or mock it. */
class WrappedBatonTest extends AppTest {
  /** Passes every call on, but wraps results of these types and then does not pass unwrap on. */
  private static <T> T wrap(Class<T> type, Object target, Class<?>... wrapped) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (wrapped.length > 0 && method.getName().equals("unwrap")) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          Object result = method.invoke(target, arguments);
          return List.of(wrapped).contains(method.getReturnType())
              ? wrap(method.getReturnType(), result)
              : result;
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static Baton connect(int port) {
    return Baton.builder().uri("127.0.0.1:" + port).skipRecovery().build();
  }

  static class Wrapped {
    @Bean
    Locks wrapped(@Value("${spring.data.redis.port}") int port) {
      return wrap(Locks.class, connect(port));
    }
  }

  static class WrappedWithItsLocks {
    @Bean
    Baton opaque(@Value("${spring.data.redis.port}") int port) {
      return wrap(Baton.class, connect(port), DistributedLock.class);
    }
  }

  static class Mocked {
    @Bean
    Baton mock() {
      InvocationHandler nothing =
          (proxy, method, arguments) ->
              method.getDeclaringClass() == Object.class ? method.invoke(this, arguments) : null;
      return (Baton)
          Proxy.newProxyInstance(
              getClass().getClassLoader(), new Class<?>[] {Baton.class}, nothing);
    }
  }

  @Test
  void aWrapperKeepsTheRulesForTransactions() {
    ApplicationContext app = start(List.of(), Wrapped.class);
    DistributedLock rival = rival().lock("stock");

    app.getBean(TransactionTemplate.class)
        .executeWithoutResult(
            status -> {
              assertThat(isFree(app.getBean("wrapped", Locks.class).lock("stock"))).isTrue();
              assertThat(isFree(rival)).isFalse();
            });

    assertThat(isFree(rival)).isTrue();
  }

  @Test
  void aWrapperThatWouldLoseThemIsRefused() {
    assertThatThrownBy(() -> start(List.of(), WrappedWithItsLocks.class))
        .hasMessageContainingAll("'opaque'", "pass unwrap() on");
  }

  @Test
  void anApplicationStartsOnAMock() {
    assertThat(start(List.of(), Mocked.class).getBean(Baton.class).lock("stock")).isNull();
  }
}
