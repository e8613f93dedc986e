package dev.baton.spring.boot;

import static java.util.Objects.requireNonNull;

import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import dev.baton.redis.Credentials;
import dev.baton.redis.RedisUri;
import io.lettuce.core.ClientOptions;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/**
 * Reads where Redis is from the application's connection factory, which has its properties or its
 * connection details behind it. Baton then connects by itself, so it can outlast the factory.
 */
final class Connectors {
  private static final Credentials NOBODY = new Credentials(null, null);

  private Connectors() {}

  static Connector like(RedisConnectionFactory factory) {
    if (factory instanceof LettuceConnectionFactory lettuce) {
      var client = lettuce.getClientConfiguration();
      RedisUri uri =
          uri(
              lettuce.getStandaloneConfiguration(),
              lettuce.getSentinelConfiguration(),
              lettuce.getClusterConfiguration(),
              client.isUseSsl());
      return LettuceConnector.of(
          uri, client.getClientOptions().orElseGet(ClientOptions::create), client.getVerifyMode());
    }
    if (ClassUtils.isPresent("redis.clients.jedis.Jedis", null)
        && factory instanceof JedisConnectionFactory jedis) {
      var client = jedis.getClientConfiguration();
      RedisUri uri =
          uri(
              jedis.getStandaloneConfiguration(),
              jedis.getSentinelConfiguration(),
              jedis.getClusterConfiguration(),
              client.isUseSsl());
      return JedisConnector.of(uri, client.getSslSocketFactory().orElse(null));
    }
    throw new IllegalStateException(
        "Baton cannot read a host from this "
            + factory.getClass().getSimpleName()
            + "; define a dev.baton.redis.Connector bean");
  }

  private static RedisUri uri(
      @Nullable RedisStandaloneConfiguration server,
      @Nullable RedisSentinelConfiguration sentinels,
      @Nullable RedisClusterConfiguration cluster,
      boolean tls) {
    if (sentinels != null && sentinels.getMaster() != null) {
      Credentials own = login(sentinels.getSentinelUsername(), sentinels.getSentinelPassword());
      return new RedisUri(
          addresses(sentinels.getSentinels()),
          tls,
          login(sentinels),
          sentinels.getDatabase(),
          sentinels.getMaster().getName(),
          own);
    } else if (cluster != null) {
      return new RedisUri(
          addresses(cluster.getClusterNodes()), tls, login(cluster), 0, null, NOBODY);
    } else if (server != null) {
      List<Address> address = List.of(new Address(server.getHostName(), server.getPort()));
      return new RedisUri(address, tls, login(server), server.getDatabase(), null, NOBODY);
    }
    throw new IllegalStateException("the connection factory names no Redis");
  }

  private static List<Address> addresses(Collection<RedisNode> nodes) {
    return nodes.stream()
        .map(node -> new Address(requireNonNull(node.getHost()), requireNonNull(node.getPort())))
        .toList();
  }

  private static Credentials login(RedisConfiguration.WithAuthentication settings) {
    return login(settings.getUsername(), settings.getPassword());
  }

  private static Credentials login(@Nullable String user, RedisPassword password) {
    return new Credentials(
        user == null || user.isEmpty() ? null : user, password.map(String::new).orElse(null));
  }
}
