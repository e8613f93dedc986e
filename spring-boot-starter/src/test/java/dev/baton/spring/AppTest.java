package dev.baton.spring;

import dev.baton.Baton;
import dev.baton.lock.DistributedLock;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts real Boot applications on a Redis of the test's own. */
abstract class AppTest {
  static final Duration LONG = Duration.ofSeconds(20);

  final RedisServer redis = RedisServer.start();
  final String database = "jdbc:h2:mem:" + UUID.randomUUID();

  private final Deque<AutoCloseable> opened = new ArrayDeque<>(List.of(redis));

  @EnableAutoConfiguration
  static class App {}

  /** Later settings win. */
  ConfigurableApplicationContext start(List<String> settings, Class<?>... beans) {
    List<String> all = new ArrayList<>();
    all.add("spring.main.web-application-type=none");
    all.add("spring.data.redis.host=127.0.0.1");
    all.add("spring.data.redis.port=" + redis.port());
    all.add("spring.datasource.url=" + database);
    all.add("server.address=127.0.0.1");
    all.add("server.port=0");
    all.add("baton.skip-recovery=true");
    all.addAll(settings);
    return closeLater(
        new SpringApplicationBuilder(App.class)
            .sources(beans)
            .bannerMode(Banner.Mode.OFF)
            .logStartupInfo(false)
            .properties(all.toArray(String[]::new))
            .run());
  }

  <T> T start(Class<T> bean, String... settings) {
    return start(List.of(settings), bean).getBean(bean);
  }

  /** Another process. */
  Baton rival() {
    return closeLater(Baton.builder().uri(redis.uri()).label("rival-host").skipRecovery().build());
  }

  static boolean isFree(DistributedLock lock) {
    return lock.tryAcquire()
        .map(
            lease -> {
              lease.close();
              return true;
            })
        .orElse(false);
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }
}
