package dev.baton.conformance.clients;

import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import dev.baton.redis.Connector;
import dev.baton.testkit.TestCertificate;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.List;
import java.util.function.Supplier;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisClient;

/**
 * An application's own client, signed in as {@code app} on database 3.
 *
 * @param ping sends a PING as the application would
 * @param settings what Baton must leave as it found it
 */
record OwnClient(
    Supplier<Connector> connector,
    Supplier<String> ping,
    Supplier<Object> settings,
    Runnable shutdown)
    implements AutoCloseable {
  static final String USER = "app";
  static final String PASSWORD = "secret";
  private static final String HOST = "127.0.0.1";
  private static final int DATABASE = 3;

  enum Kind {
    JEDIS_CLIENT,
    JEDIS_POOL,
    LETTUCE_CLIENT
  }

  static OwnClient of(Kind kind, int port, boolean tls) {
    return switch (kind) {
      case JEDIS_CLIENT -> jedisClient(port, tls);
      case JEDIS_POOL -> jedisPool(port, tls);
      case LETTUCE_CLIENT -> lettuceClient(port, tls);
    };
  }

  @Override
  public void close() {
    shutdown.run();
  }

  private static OwnClient jedisClient(int port, boolean tls) {
    RedisClient client =
        RedisClient.builder().hostAndPort(HOST, port).clientConfig(jedisConfig(tls)).build();
    return new OwnClient(
        () -> JedisConnector.on(client),
        client::ping,
        () -> {
          try (var connection = client.getPool().getResource()) {
            return List.of(connection.getSoTimeout(), client.getPool().getNumActive());
          }
        },
        client::close);
  }

  @SuppressWarnings("deprecation") // Applications still have these pools.
  private static OwnClient jedisPool(int port, boolean tls) {
    var pool = new redis.clients.jedis.JedisPool(new HostAndPort(HOST, port), jedisConfig(tls));
    return new OwnClient(
        () -> JedisConnector.on(pool),
        () -> {
          try (Jedis jedis = pool.getResource()) {
            return jedis.ping();
          }
        },
        () -> {
          try (Jedis jedis = pool.getResource()) {
            return List.of(jedis.getConnection().getSoTimeout(), pool.getNumActive());
          }
        },
        pool::close);
  }

  @SuppressWarnings("deprecation") // The newer TLS options take no ready-made SSLContext.
  private static JedisClientConfig jedisConfig(boolean tls) {
    var config =
        DefaultJedisClientConfig.builder()
            .user(USER)
            .password(PASSWORD)
            .database(DATABASE)
            .socketTimeoutMillis(60_000);
    if (tls) {
      config.ssl(true).sslSocketFactory(TestCertificate.get().sslContext().getSocketFactory());
    }
    return config.build();
  }

  private static OwnClient lettuceClient(int port, boolean tls) {
    RedisURI uri =
        RedisURI.Builder.redis(HOST, port)
            .withAuthentication(USER, PASSWORD)
            .withDatabase(DATABASE)
            .withSsl(tls)
            .build();
    var client = io.lettuce.core.RedisClient.create(uri);
    if (tls) {
      var trust =
          io.lettuce.core.SslOptions.builder().trustManager(TestCertificate.get().trustManagers());
      client.setOptions(ClientOptions.builder().sslOptions(trust.build()).build());
    }
    return new OwnClient(
        () -> LettuceConnector.on(client, uri),
        () -> {
          try (StatefulRedisConnection<String, String> connection = client.connect()) {
            return connection.sync().ping();
          }
        },
        () -> List.of(client.getOptions(), uri.getTimeout(), uri.toString()),
        client::shutdown);
  }
}
