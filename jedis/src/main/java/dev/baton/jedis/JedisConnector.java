package dev.baton.jedis;

import static java.util.Objects.requireNonNull;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import dev.baton.redis.Credentials;
import dev.baton.redis.RedisUri;
import dev.baton.redis.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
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
  private final OptionalInt database;
  private final Dialler dialler;
  private final @Nullable String sentinelMaster;
  private final Dialler sentinelDialler;

  private JedisConnector(List<Address> seeds, Dialler dialler) {
    this(seeds, OptionalInt.empty(), dialler, null, dialler);
  }

  private JedisConnector(
      List<Address> seeds,
      OptionalInt database,
      Dialler dialler,
      @Nullable String sentinelMaster,
      Dialler sentinelDialler) {
    this.sentinelMaster = sentinelMaster;
    this.sentinelDialler = sentinelDialler;
    this.seeds = seeds;
    this.database = database;
    this.dialler = dialler;
  }

  /** Connects to a URI, as {@link dev.baton.Baton.Builder#uri} does. */
  public static JedisConnector of(String uri) {
    return of(RedisUri.parse(uri), null);
  }

  /** With {@code sockets} for TLS, or the JVM's default. */
  public static JedisConnector of(RedisUri uri, @Nullable SSLSocketFactory sockets) {
    return new JedisConnector(
        uri.addresses(),
        OptionalInt.of(uri.database()),
        (node, timeout) ->
            dial(node, uri.tls(), sockets, uri.credentials(), uri.database(), timeout),
        uri.sentinelMaster(),
        (node, timeout) -> dial(node, uri.tls(), sockets, uri.sentinelCredentials(), 0, timeout));
  }

  /**
   * Uses the application's {@code RedisClient}, {@code JedisPooled}, {@code RedisClusterClient} or
   * {@code JedisCluster}.
   */
  public static JedisConnector on(UnifiedJedis client) {
    if (invoke(requireNonNull(client, "client must not be null"), "getPool")
        instanceof Pool<?> pool) {
      return on(pool);
    }
    List<Address> seeds =
        clusterNodes(client).keySet().stream()
            .map(node -> HostAndPort.from(node.toString()))
            .map(node -> new Address(node.getHost(), node.getPort()))
            .toList();
    return new JedisConnector(seeds, (node, timeout) -> dialBeside(poolOf(client, node)));
  }

  private static Map<?, ?> clusterNodes(UnifiedJedis client) {
    if (invoke(client, "getClusterNodes") instanceof Map<?, ?> nodes) {
      return nodes;
    }
    throw unusable(client);
  }

  private static Pool<?> poolOf(UnifiedJedis cluster, Address node) throws IOException {
    String key = node.host() + ":" + node.port();
    if (!clusterNodes(cluster).containsKey(key)) {
      invoke(cluster, "refreshClusterTopology");
    }
    if (clusterNodes(cluster).get(key) instanceof Pool<?> pool) {
      return pool;
    }
    throw new IOException("the application's Cluster client does not know this node yet");
  }

  /** No one type has these methods in every version of Jedis. Null if this one has not. */
  private static @Nullable Object invoke(UnifiedJedis client, String method) {
    try {
      return client.getClass().getMethod(method).invoke(client);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  private static IllegalArgumentException unusable(Object client) {
    return new IllegalArgumentException(
        "Baton cannot work through a "
            + client.getClass().getName()
            + "; give it a URI. Under Sentinel it has to ask the Sentinels itself.");
  }

  /** Uses the application's {@code JedisPool} or {@code ConnectionPool}. */
  public static JedisConnector on(Pool<?> pool) {
    requireNonNull(pool, "pool must not be null");
    if (pool.getClass().getSimpleName().contains("Sentinel")) {
      throw unusable(pool);
    }
    return new JedisConnector(List.of(Address.UNDISCLOSED), (node, timeout) -> dialBeside(pool));
  }

  private static redis.clients.jedis.Connection dialBeside(Pool<?> pool) throws Exception {
    Object made = pool.getFactory().makeObject().getObject();
    return made instanceof Jedis jedis
        ? jedis.getConnection()
        : (redis.clients.jedis.Connection) made;
  }

  @SuppressWarnings("deprecation") // Older versions of Jedis have only these TLS settings.
  private static redis.clients.jedis.Connection dial(
      Address node,
      boolean tls,
      @Nullable SSLSocketFactory sockets,
      Credentials login,
      int database,
      Duration timeout) {
    SSLParameters checkHostName = new SSLParameters();
    checkHostName.setEndpointIdentificationAlgorithm("HTTPS");
    return new redis.clients.jedis.Connection(
        new HostAndPort(node.host(), node.port()),
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .timeoutMillis((int) timeout.toMillis())
            .user(login.user())
            .password(login.password())
            .database(database)
            .ssl(tls)
            .sslSocketFactory(sockets)
            .sslParameters(checkHostName)
            .build());
  }

  @Override
  public List<Address> seeds() {
    return seeds;
  }

  @Override
  public OptionalInt database() {
    return database;
  }

  @Override
  public @Nullable String sentinelMaster() {
    return sentinelMaster;
  }

  @Override
  public Connection connectToSentinel(Address sentinel, Duration timeout) throws IOException {
    return open(() -> sentinelDialler.dial(sentinel, timeout));
  }

  @Override
  public Connection connect(Address node, Duration timeout) throws IOException {
    return open(() -> dialler.dial(node, timeout));
  }

  @Override
  public Subscription subscribe(Address node, Duration timeout) throws IOException {
    return open(() -> dialler.dial(node, timeout));
  }

  private static JedisSocket open(Callable<redis.clients.jedis.Connection> dial)
      throws IOException {
    try {
      return new JedisSocket(dial.call());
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
      return of(uri, null);
    }

    @Override
    public boolean hasItsClient() {
      return getClass().getClassLoader().getResource("redis/clients/jedis/Jedis.class") != null;
    }
  }
}
