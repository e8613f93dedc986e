package dev.baton.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.mock.env.MockEnvironment;

class SpringContextsTest {
  @Test
  void anApplicationThatNamesOtherServersIsRefused() {
    try (var context = new GenericApplicationContext()) {
      context.setEnvironment(
          new MockEnvironment().withProperty("spring.data.redis.sentinel.master", "main"));
      var customizer = new SpringContexts().createContextCustomizer(BatonTestTest.class, List.of());
      assertThatThrownBy(() -> customizer.customizeContext(context, null))
          .hasMessageContaining("spring.data.redis.sentinel.master names another");
    }
  }
}
