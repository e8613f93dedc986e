package dev.baton.lettuce;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import dev.baton.redis.Credentials;
import dev.baton.redis.RedisUri;
import dev.baton.redis.Subscription;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.ConnectionFuture;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * Baton on Lettuce, for {@link dev.baton.Baton.Builder#connector}.
 *
 * <p>On the application's own client, Baton makes its few connections with that client's threads
 * and options, TLS included. It changes nothing and never closes the client.
 */
public final class LettuceConnector implements Connector {
  private final RedisClient client;
  private final List<Address> seeds;

  /** The sign-in, database and TLS settings for every node. */
  private final RedisURI template;

  private LettuceConnector(
      RedisClient client, ClientOptions options, List<Address> seeds, RedisURI template) {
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
    RedisURI template = template(uri, uri.credentials()).withDatabase(uri.database()).build();
    return new LettuceConnector(
        RedisClient.create(), ClientOptions.create(), uri.addresses(), template);
  }

  private static RedisURI.Builder template(RedisUri uri, Credentials login) {
    RedisURI.Builder template =
        RedisURI.Builder.redis(uri.addresses().get(0).host()).withSsl(uri.tls());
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
    if (requireNonNull(uri, "uri must not be null").getHost() == null) {
      throw new IllegalArgumentException("Baton needs a RedisURI with a host");
    }
    return new LettuceConnector(
        RedisClient.create(client.getResources()),
        client.getOptions(),
        List.of(new Address(uri.getHost(), uri.getPort())),
        uri);
  }

  @Override
  public List<Address> seeds() {
    return seeds;
  }

  @Override
  public Connection connect(Address node, Duration timeout) throws IOException {
    return new LettuceConnection(
        open(node, timeout, uri -> client.connectAsync(ByteArrayCodec.INSTANCE, uri)));
  }

  @Override
  public Subscription subscribe(Address node, Duration timeout) throws IOException {
    return new LettuceSubscription(
        open(node, timeout, uri -> client.connectPubSubAsync(ByteArrayCodec.INSTANCE, uri)),
        timeout);
  }

  private <C extends StatefulConnection<?, ?>> C open(
      Address node, Duration timeout, Function<RedisURI, ConnectionFuture<C>> dial)
      throws IOException {
    RedisURI uri =
        RedisURI.Builder.redis(node.host(), node.port())
            .withSsl(template)
            .withAuthentication(template)
            .withDatabase(template.getDatabase())
            .withTimeout(timeout)
            .build();
    ConnectionFuture<C> opening;
    try {
      opening = dial.apply(uri);
    } catch (RuntimeException shutDown) {
      throw new IOException(shutDown);
    }
    try {
      return Outcomes.await(opening, timeout);
    } catch (IOException e) {
      var unused = opening.thenCompose(StatefulConnection::closeAsync);
      throw e;
    }
  }

  /** Threads that came from the application's client are shared, and keep running. */
  @Override
  public void close() {
    var unused = client.shutdownAsync(0, 2, SECONDS);
  }

  /** For {@link java.util.ServiceLoader}. */
  public static final class Provider implements Connector.Provider {
    @Override
    public Connector open(RedisUri uri) {
      return of(uri);
    }
  }
}
