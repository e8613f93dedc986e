package dev.baton.lettuce;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.RedisUnavailableException;
import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import dev.baton.redis.Credentials;
import dev.baton.redis.RedisUri;
import dev.baton.redis.Subscription;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.ConnectionFuture;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Baton on Lettuce, for {@link dev.baton.Baton.Builder#connector}.
 *
 * <p>On the application's own client, Baton makes its few connections with that client's threads
 * and options, TLS included. It changes nothing and never closes the client.
 */
public final class LettuceConnector implements Connector {
  private final RedisClient client;
  private final Sockets sockets = new Sockets();

  /** Redis nodes or Sentinels. Under Sentinel, the first has the settings for all of them. */
  private final List<RedisURI> seeds;

  /** The sign-in, database and TLS settings for every Redis node. */
  private final RedisURI template;

  private LettuceConnector(
      RedisClient client, ClientOptions options, List<RedisURI> seeds, RedisURI template) {
    this.client = client;
    this.seeds = seeds;
    this.template = template;
    // Baton decides when to reconnect, to resend and to give up.
    client.setOptions(
        options
            .mutate()
            .autoReconnect(false)
            .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
            .timeoutOptions(TimeoutOptions.create())
            .protocolVersion(ProtocolVersion.RESP2)
            .build());
  }

  /** Connects to a URI, as {@link dev.baton.Baton.Builder#uri} does. */
  public static LettuceConnector of(String uri) {
    return of(RedisUri.parse(uri));
  }

  private static LettuceConnector of(RedisUri uri) {
    return of(uri, ClientOptions.create(), SslVerifyMode.FULL);
  }

  /** With the application's options, such as those for TLS, but threads of its own. */
  public static LettuceConnector of(RedisUri uri, ClientOptions options, SslVerifyMode verify) {
    String master = uri.sentinelMaster();
    Credentials seedLogin = master == null ? uri.credentials() : uri.sentinelCredentials();
    List<RedisURI> seeds =
        uri.addresses().stream()
            .map(seed -> at(seed, uri.tls(), seedLogin).withVerifyPeer(verify).build())
            .toList();
    RedisURI template =
        at(uri.addresses().get(0), uri.tls(), uri.credentials())
            .withVerifyPeer(verify)
            .withDatabase(uri.database())
            .build();
    template.setSentinelMasterId(master);
    return new LettuceConnector(RedisClient.create(), options, seeds, template);
  }

  private static RedisURI.Builder at(Address node, boolean tls, Credentials login) {
    RedisURI.Builder template = RedisURI.Builder.redis(node.host(), node.port()).withSsl(tls);
    if (login.password() == null) {
      return template;
    }
    return login.user() == null
        ? template.withPassword(login.password().toCharArray())
        : template.withAuthentication(login.user(), login.password());
  }

  /**
   * Uses the application's client, at the URI that it connects to. Lettuce does not disclose it.
   */
  public static LettuceConnector on(RedisClient client, RedisURI uri) {
    requireNonNull(client, "client must not be null");
    List<RedisURI> sentinels = requireNonNull(uri, "uri must not be null").getSentinels();
    if (sentinels.isEmpty() && uri.getHost() == null) {
      throw new IllegalArgumentException("Baton needs a RedisURI with a host or with Sentinels");
    }
    List<RedisURI> seeds = sentinels.isEmpty() ? List.of(uri) : List.copyOf(sentinels);
    return new LettuceConnector(
        RedisClient.create(client.getResources()), client.getOptions(), seeds, uri);
  }

  /** Uses the application's Cluster client, which connects now if it has not yet. */
  public static LettuceConnector on(RedisClusterClient client) {
    List<RedisURI> seeds;
    try {
      seeds =
          requireNonNull(client, "client must not be null").getPartitions().stream()
              .map(RedisClusterNode::getUri)
              .toList();
    } catch (RedisException e) {
      throw new RedisUnavailableException("the application's client cannot reach its Cluster", e);
    }
    return new LettuceConnector(
        RedisClient.create(client.getResources()), client.getOptions(), seeds, seeds.get(0));
  }

  @Override
  public List<Address> seeds() {
    return seeds.stream().map(seed -> new Address(seed.getHost(), seed.getPort())).toList();
  }

  @Override
  public OptionalInt database() {
    return OptionalInt.of(template.getDatabase());
  }

  @Override
  public @Nullable String sentinelMaster() {
    return template.getSentinelMasterId();
  }

  @Override
  public Connection connectToSentinel(Address sentinel, Duration timeout) throws IOException {
    return connect(moved(seeds.get(0), sentinel, timeout).build());
  }

  @Override
  public Connection connect(Address node, Duration timeout) throws IOException {
    return connect(uriOf(node, timeout));
  }

  private Connection connect(RedisURI uri) throws IOException {
    return new LettuceConnection(open(uri, client::connectAsync), sockets);
  }

  @Override
  public Subscription subscribe(Address node, Duration timeout) throws IOException {
    return new LettuceSubscription(
        open(uriOf(node, timeout), client::connectPubSubAsync), sockets, timeout);
  }

  private RedisURI uriOf(Address node, Duration timeout) {
    return moved(template, node, timeout).withDatabase(template.getDatabase()).build();
  }

  private static RedisURI.Builder moved(RedisURI settings, Address node, Duration timeout) {
    return RedisURI.Builder.redis(node.host(), node.port())
        .withSsl(settings)
        .withAuthentication(settings)
        .withTimeout(timeout);
  }

  private static <C extends StatefulConnection<?, ?>> C open(
      RedisURI uri, BiFunction<ByteArrayCodec, RedisURI, ConnectionFuture<C>> dial)
      throws IOException {
    ConnectionFuture<C> opening;
    try {
      opening = dial.apply(ByteArrayCodec.INSTANCE, uri);
    } catch (RuntimeException shutDown) {
      throw new IOException(shutDown);
    }
    try {
      return Outcomes.await(opening, uri.getTimeout());
    } catch (IOException e) {
      var unused = opening.thenCompose(StatefulConnection::closeAsync);
      throw e;
    }
  }

  /** Threads that came from the application's client are shared, and keep running. */
  @Override
  public void close() {
    sockets.closeAll();
    var unused = client.shutdownAsync(0, 2, SECONDS);
  }

  /** For {@link java.util.ServiceLoader}. */
  public static final class Provider implements Connector.Provider {
    @Override
    public Connector open(RedisUri uri) {
      return of(uri);
    }

    @Override
    public boolean hasItsClient() {
      return getClass().getClassLoader().getResource("io/lettuce/core/RedisClient.class") != null;
    }
  }
}
