package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Lazy;

class MistakesTest extends AppTest {
  public record Order(long id) {}

  static class UnknownVariable {
    @WithLock("sku:{skew}")
    public void buy(String sku) {}
  }

  static class UnknownProperty {
    @WithLock("sku:{order.sku}")
    public void buy(Order order) {}
  }

  static class CacheStyle {
    @WithLock("#sku")
    public void buy(String sku) {}
  }

  static class Concatenated {
    @WithLock("'order:'+#id")
    public void buy(long id) {}
  }

  static class BareVariable {
    @WithLock("order:#id")
    public void buy(long id) {}
  }

  static class Concat {
    @WithLock("'order:'.concat(#id)")
    public void buy(String id) {}
  }

  static class ForgottenBraces {
    @RateLimited(value = "5/s", key = "user")
    public void buy(String user) {}
  }

  static class UnknownBean {
    @WithLock("{@nobody.of(id)}")
    public void buy(long id) {}
  }

  static class CollectionToRead {
    @WithLock(value = "sku:{skus}", mode = WithLock.Mode.READ)
    public void buy(List<String> skus) {}
  }

  static class BadRate {
    @RateLimited("5/fortnight")
    public void buy() {}
  }

  static class Private {
    @WithLock("sku")
    @SuppressWarnings("UnusedMethod")
    private void buy() {}
  }

  static class Static {
    @RateLimited("5/s")
    public static void buy() {}
  }

  static class Final {
    @WithLock("sku")
    public final void buy() {}
  }

  static class Unscheduled {
    @RunOnce
    public void buy() {}
  }

  static class Locked {
    @WithLock("sku:{sku}")
    public void buy(String sku) {
      CurrentLease.get().ensureHeld();
    }
  }

  static class ThroughThis extends Locked {
    @Autowired @Lazy ThroughThis self;

    public void later() {}

    public void twice() {
      self.later();
      buy("b");
    }
  }

  static class ThroughALambda extends Locked {
    public Runnable later() {
      return () -> buy("a");
    }
  }

  static class ThroughAReference extends Locked {
    public Consumer<String> later() {
      return this::buy;
    }
  }

  static class ThroughAnInnerClass extends Locked {
    class Errand {
      void go() {
        buy("a");
      }
    }
  }

  abstract static class Handler<T> {
    abstract void buy(T what);

    public void handle(T what) {
      buy(what);
    }
  }

  static class ThroughASuperclass extends Handler<String> {
    @Override
    @WithLock("stock")
    public void buy(String sku) {}
  }

  static class Deferred {
    @WithLock("sku")
    public Callable<String> buy() {
      return () -> "too late";
    }
  }

  static class ThroughTheProxy extends Locked {
    @Autowired @Lazy ThroughTheProxy self;
    @Autowired ObjectProvider<ThroughTheProxy> provider;

    public String sku() {
      return "a";
    }

    public int everyWay() {
      self.buy(sku());
      Locked found = provider.getObject();
      found.buy("b");
      List.of("c").forEach(found::buy);
      List.of("d").forEach(sku -> found.buy(sku + "!"));
      return 4;
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(UnknownVariable.class, "unknown variable skew; its parameters are [sku]"),
        Arguments.of(UnknownProperty.class, "Order has no property sku"),
        Arguments.of(CacheStyle.class, "such as \"sku:{sku}\""),
        Arguments.of(Concatenated.class, "one name for all callers"),
        Arguments.of(BareVariable.class, "one name for all callers"),
        Arguments.of(Concat.class, "one name for all callers"),
        Arguments.of(ForgottenBraces.class, "one name for all callers"),
        Arguments.of(UnknownBean.class, "nobody"),
        Arguments.of(CollectionToRead.class, "EXCLUSIVE"),
        Arguments.of(BadRate.class, "is not a unit"),
        Arguments.of(Private.class, "private"),
        Arguments.of(Static.class, "static"),
        Arguments.of(Final.class, "final"),
        Arguments.of(Unscheduled.class, "beside @Scheduled"),
        Arguments.of(Deferred.class, "before its work is done"),
        Arguments.of(ThroughAnInnerClass.class, "go() calls it through `this`"),
        Arguments.of(ThroughASuperclass.class, "handle() calls it through `this`"),
        Arguments.of(ThroughThis.class, "twice() calls it through `this`"),
        Arguments.of(ThroughALambda.class, "a lambda in later() calls it through `this`"),
        Arguments.of(ThroughAReference.class, "later() calls it through `this`"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void failsTheStartAndNamesTheMethodAndTheFix(Class<?> bean, String fix) {
    assertThatThrownBy(() -> start(bean))
        .hasMessageContainingAll(bean.getSimpleName() + ".buy", fix);
  }

  @Test
  void callsThroughTheProxyAreNoMistake() {
    assertThat(start(ThroughTheProxy.class).everyWay()).isEqualTo(4);
  }
}
