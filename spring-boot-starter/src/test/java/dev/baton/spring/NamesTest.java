package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.AliasFor;

/** Each method here returns the tokens of the locks that it is meant to hold. */
class NamesTest extends AppTest {
  public record Line(String sku) {}

  public record Cart(List<Line> lines) {}

  @Retention(RetentionPolicy.RUNTIME)
  @WithLock("")
  @interface Guarded {
    @AliasFor(annotation = WithLock.class, attribute = "value")
    String[] name();
  }

  interface Orders {
    @WithLock("order:{id}")
    void close(long id);
  }

  static class Base<T> {
    @WithLock("sku:{line.sku}")
    public void save(T line) {
      assertHolds("sku:a");
    }
  }

  static class Tenants {
    public String of(long user) {
      return "tenant" + user;
    }
  }

  static class Names extends Base<Line> implements Orders {
    @Override
    public void close(long number) {
      assertHolds("order:7");
    }

    @WithLock("{map.id}:{T(java.lang.Math).abs(n)}:{@tenants.of(n)}")
    public void expressions(Map<String, String> map, long n) {
      assertHolds("x:3:tenant-3");
    }

    @WithLock({"sku:{skus}", "line:{cart.lines.![sku]}"})
    public void checkOut(List<String> skus, Cart cart) {
      assertHolds("sku:a", "sku:b", "line:c");
    }

    @Guarded(name = "sku:{sku}")
    public void composed(String sku) {
      assertHolds("sku:a");
    }
  }

  @WithLock("ledger")
  static class Ledger {
    public void post() {
      assertHolds("ledger");
    }
  }

  interface Client {
    @RateLimited(value = "1/h", key = "{user}")
    String fetch(String user);
  }

  static class Beans {
    @Bean
    Tenants tenants() {
      return new Tenants();
    }

    @Bean
    Client client() {
      return ProxyFactory.getProxy(
          Client.class, (MethodInterceptor) call -> call.getMethod().getName());
    }
  }

  private static void assertHolds(String... names) {
    assertThat(names).allSatisfy(name -> assertThat(CurrentLease.get().token(name)).isPositive());
  }

  @Test
  void namesAreFilledAsTheyAreWritten() {
    ApplicationContext app = start(List.of(), Beans.class, Names.class, Ledger.class);
    Names names = app.getBean(Names.class);
    names.close(7);
    names.save(new Line("a"));
    names.expressions(Map.of("id", "x"), -3);
    names.checkOut(List.of("a", "b"), new Cart(List.of(new Line("c"))));
    names.composed("a");
    app.getBean(Ledger.class).post();
    assertThatThrownBy(() -> names.composed(null)).isInstanceOf(InvalidNameException.class);
    assertThatThrownBy(() -> names.save(null)).isInstanceOf(InvalidNameException.class);

    Client client = app.getBean(Client.class);
    assertThat(List.of(client.fetch("a"), client.fetch("b"))).containsOnly("fetch");
    assertThatThrownBy(() -> client.fetch("a")).isInstanceOf(RateLimitedException.class);
  }

  static class ByPosition {
    @WithLock("order:{0}")
    public void close(long id) {}
  }

  static class ByFormat {
    @WithLock("order:%d")
    public void close(long id) {}
  }

  static class IdOfAParameter {
    @RateLimited(value = "1/h", key = "cartId")
    public void send(Cart cart) {}
  }

  static class TemplateAsLimitsName {
    @RateLimited(value = "1/h", name = "sms:{id}")
    public void send(long id) {}
  }

  static class TwoLocks {
    @Guarded(name = "a:{id}")
    @WithLock("b:{id}")
    public void close(long id) {}
  }

  @Test
  void whatWouldBeOneNameOrIgnoredFailsTheStart() {
    AutowireCapableBeanFactory beans =
        start(List.of(), Beans.class).getAutowireCapableBeanFactory();
    assertThat(
            List.of(
                ByPosition.class, ByFormat.class, IdOfAParameter.class, TemplateAsLimitsName.class))
        .allSatisfy(
            type ->
                assertThatThrownBy(() -> beans.createBean(type))
                    .hasMessageContaining("for all callers"));
    assertThatThrownBy(() -> beans.createBean(TwoLocks.class))
        .hasMessageContaining("@WithLock more than once");
  }
}
