package dev.baton.jedis;

import static java.util.Objects.requireNonNull;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import dev.baton.redis.RedisUri;
import dev.baton.redis.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLParameters;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/**
 * Baton on Jedis, for {@link dev.baton.Baton.Builder#connector}.
 *
 * <p>On the application's own client, Baton makes its few connections with that client's settings
 * but outside its pool. It borrows none, changes nothing and never closes the client.
 */
public final class JedisConnector implements Connector {
  @FunctionalInterface
  private interface Dialler {
    redis.clients.jedis.Connection dial(Address node, Duration timeout) throws Exception;
  }

  private final List<Address> seeds;
  private final Dialler dialler;

  private JedisConnector(List<Address> seeds, Dialler dialler) {
    this.seeds = seeds;
    this.dialler = dialler;
  }

  /** Connects to a URI, as {@link dev.baton.Baton.Builder#uri} does. */
  public static JedisConnector of(String uri) {
    return of(RedisUri.parse(uri));
  }

  private static JedisConnector of(RedisUri uri) {
    return new JedisConnector(uri.addresses(), (node, timeout) -> dial(uri, node, timeout));
  }

  /** Uses the application's {@code RedisClient} or {@code JedisPooled}. */
  public static JedisConnector on(UnifiedJedis client) {
    Class<?> type = requireNonNull(client, "client must not be null").getClass();
    try {
      // No one type has this method in every version of Jedis.
      return on((Pool<?>) type.getMethod("getPool").invoke(client));
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "Baton cannot open connections through a " + type.getName() + "; give it a URI", e);
    }
  }

  /** Uses the application's {@code JedisPool} or {@code ConnectionPool}. */
  public static JedisConnector on(Pool<?> pool) {
    requireNonNull(pool, "pool must not be null");
    return new JedisConnector(List.of(Address.UNDISCLOSED), (node, timeout) -> dialBeside(pool));
  }

  private static redis.clients.jedis.Connection dialBeside(Pool<?> pool) throws Exception {
    Object made = pool.getFactory().makeObject().getObject();
    return made instanceof Jedis jedis
        ? jedis.getConnection()
        : (redis.clients.jedis.Connection) made;
  }

  @SuppressWarnings("deprecation") // Older versions of Jedis have only these TLS settings.
  private static redis.clients.jedis.Connection dial(RedisUri uri, Address node, Duration timeout) {
    SSLParameters checkHostName = new SSLParameters();
    checkHostName.setEndpointIdentificationAlgorithm("HTTPS");
    return new redis.clients.jedis.Connection(
        new HostAndPort(node.host(), node.port()),
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .timeoutMillis((int) timeout.toMillis())
            .user(uri.credentials().user())
            .password(uri.credentials().password())
            .database(uri.database())
            .ssl(uri.tls())
            .sslParameters(checkHostName)
            .build());
  }

  @Override
  public List<Address> seeds() {
    return seeds;
  }

  @Override
  public Connection connect(Address node, Duration timeout) throws IOException {
    return open(node, timeout);
  }

  @Override
  public Subscription subscribe(Address node, Duration timeout) throws IOException {
    return open(node, timeout);
  }

  private JedisSocket open(Address node, Duration timeout) throws IOException {
    try {
      return new JedisSocket(dialler.dial(node, timeout));
    } catch (Exception e) {
      throw JedisSocket.translate(e);
    }
  }

  @Override
  public void close() {}

  /** For {@link java.util.ServiceLoader}. */
  public static final class Provider implements Connector.Provider {
    @Override
    public Connector open(RedisUri uri) {
      return of(uri);
    }
  }
}
