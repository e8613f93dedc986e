package dev.baton.testkit;

import dev.baton.Baton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/** The Spring side of {@link BatonTest}: it points the application at a Redis of its own. */
final class SpringContexts implements ContextCustomizerFactory {
  private static final String NAME = "batonTestRedis";

  /** Boot prefers these to a URL, so the test would run on the servers that they name. */
  private static final List<String> TOPOLOGIES =
      List.of("sentinel.master", "cluster.nodes", "masterreplica.nodes");

  @Override
  public @Nullable ContextCustomizer createContextCustomizer(
      Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    BatonTest settings =
        TestContextAnnotationUtils.findMergedAnnotation(testClass, BatonTest.class);
    return settings == null ? null : new OwnRedis(Duration.ofMillis(settings.leaseMillis()));
  }

  static TestRedis redis(ExtensionContext test) {
    return SpringExtension.getApplicationContext(test).getBean(TestRedis.class);
  }

  static boolean injects(ParameterContext parameter, ExtensionContext test) {
    return new SpringExtension().supportsParameter(parameter, test);
  }

  /** A record, because Spring shares a context between tests whose customizers are equal. */
  private record OwnRedis(Duration lease) implements ContextCustomizer {
    @Override
    public void customizeContext(
        ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
      ConfigurableEnvironment environment = context.getEnvironment();
      TOPOLOGIES.forEach(name -> refuse(environment, "spring.data.redis." + name));

      TestRedis redis = new TestRedis(lease, () -> context.getBean(Baton.class));
      var beans = (DefaultSingletonBeanRegistry) context.getBeanFactory();
      beans.registerSingleton(NAME, redis);
      // Registered before any other, it is destroyed after them all.
      beans.registerDisposableBean(NAME, redis::stop);

      Map<String, Object> settings =
          Map.ofEntries(
              Map.entry("spring.data.redis.url", redis.uri()),
              Map.entry("spring.data.redis.ssl.enabled", false),
              Map.entry("baton.lease", lease.toString()),
              Map.entry("baton.replicas", 0),
              Map.entry("baton.skip-recovery", true));
      environment.getPropertySources().addFirst(new MapPropertySource(NAME, settings));
    }

    private static void refuse(ConfigurableEnvironment environment, String property) {
      if (environment.containsProperty(property)
          || environment.containsProperty(property + "[0]")) {
        throw new IllegalStateException(
            "@BatonTest starts its own Redis, but "
                + property
                + " names another; move it to a profile that the tests do not use");
      }
    }
  }
}
