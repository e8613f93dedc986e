package dev.baton.conformance.migration;

import dev.baton.lock.Bridge;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** The real libraries that an application may be leaving. */
@SuppressWarnings("ImmutableEnumChecker") // A Bridge is immutable, but carries no annotation.
enum OldLibrary {
  REDISSON(Bridge.redisson()),
  SPRING_SPIN(Bridge.springIntegration("orders")),
  SPRING_PUB_SUB(Bridge.springIntegration("orders"));

  final Bridge bridge;

  OldLibrary(Bridge bridge) {
    this.bridge = bridge;
  }

  /** One process of the old code, as its locks by name. */
  Function<String, Lock> start(int port, Consumer<AutoCloseable> closeLater) {
    if (this == REDISSON) {
      Config config = new Config();
      config
          .useSingleServer()
          .setAddress("redis://127.0.0.1:" + port)
          .setConnectionMinimumIdleSize(1);
      return redisson(config, closeLater);
    }
    LettuceConnectionFactory connections = new LettuceConnectionFactory("127.0.0.1", port);
    connections.afterPropertiesSet();
    closeLater.accept(connections::destroy);
    RedisLockRegistry registry =
        new RedisLockRegistry(connections, "orders", Duration.ofMinutes(5));
    registry.setRedisLockType(
        this == SPRING_SPIN ? RedisLockType.SPIN_LOCK : RedisLockType.PUB_SUB_LOCK);
    closeLater.accept(registry::destroy);
    return registry::obtain;
  }

  static Function<String, Lock> redisson(Config config, Consumer<AutoCloseable> closeLater) {
    RedissonClient client = Redisson.create(config.setNettyThreads(2).setThreads(2));
    closeLater.accept(client::shutdown);
    return client::getLock;
  }
}
