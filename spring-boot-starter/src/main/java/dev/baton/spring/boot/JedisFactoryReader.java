package dev.baton.spring.boot;

import static dev.baton.spring.boot.FactoryChecks.privateField;
import static dev.baton.spring.boot.FactoryChecks.refusal;
import static dev.baton.spring.boot.FactoryChecks.requireNoOverrides;
import static java.util.Objects.requireNonNull;

import dev.baton.jedis.JedisConnector;
import dev.baton.redis.Connector;
import dev.baton.redis.RedisUri;
import java.lang.reflect.Method;
import java.util.Optional;
import javax.net.ssl.SSLParameters;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ReflectionUtils;
import redis.clients.jedis.JedisClientConfig;

/** Makes a connector to the Redis that a {@link JedisConnectionFactory} uses, or refuses. */
final class JedisFactoryReader {
  private JedisFactoryReader() {}

  static Connector connector(JedisConnectionFactory factory) {
    requireNoOverrides(factory, JedisConnectionFactory.class);
    var client = factory.getClientConfiguration();
    RedisUri uri = RedisUris.of(configuration(factory), factory.getDatabase(), client.isUseSsl());
    requireNoClientBuilderCustomizer(client);
    // Only this field shows what the application's customizer has done.
    requireSame(
        uri,
        privateField(
            factory, JedisConnectionFactory.class, "clientConfig", JedisClientConfig.class));
    return JedisConnector.of(uri, client.getSslSocketFactory().orElse(null));
  }

  /** Unlike Lettuce's factory, this one has constructors for only these three kinds. */
  private static RedisConfiguration configuration(JedisConnectionFactory factory) {
    if (factory.isRedisSentinelAware()) {
      return requireNonNull(factory.getSentinelConfiguration());
    }
    return factory.isRedisClusterAware()
        ? requireNonNull(factory.getClusterConfiguration())
        : requireNonNull(factory.getStandaloneConfiguration());
  }

  private static void requireSame(RedisUri settings, JedisClientConfig inUse) {
    if (inUse.getDatabase() != settings.database()) {
      throw refusal(
          "the connection factory says database %d, but its client uses database %d"
              .formatted(settings.database(), inUse.getDatabase()));
    }
    if (inUse.getHostAndPortMapper() != null) {
      throw refusal("the Jedis client has a HostAndPortMapper, which can redirect a connection");
    }
    if ((inUse.isSsl() || inUse.getSslOptions() != null) != settings.tls()) {
      throw refusal("the connection factory and its Jedis client disagree on whether to use TLS");
    }
    SSLParameters tls = inUse.getSslParameters();
    if (tls != null && !CollectionUtils.isEmpty(tls.getServerNames())) {
      throw refusal("the Jedis client sets SNI server names, by which a proxy can choose a server");
    }
  }

  /** Boot 4's factory has this customizer, and keeps no record of what it did. */
  private static void requireNoClientBuilderCustomizer(JedisClientConfiguration client) {
    Method getter =
        ReflectionUtils.findMethod(JedisClientConfiguration.class, "getClientCustomizer");
    if (getter != null && !Optional.empty().equals(ReflectionUtils.invokeMethod(getter, client))) {
      throw refusal(
          "the connection factory has a JedisClientBuilderCustomizer, which can replace its address");
    }
  }
}
