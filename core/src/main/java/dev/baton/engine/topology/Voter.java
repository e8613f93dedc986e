package dev.baton.engine.topology;

import dev.baton.BatonException;
import dev.baton.engine.connection.LazyConnection;
import dev.baton.engine.connection.RedisErrors;
import dev.baton.engine.runtime.Ticker;
import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A Sentinel or a Cluster node, asked one question at a time on a connection of its own. */
final class Voter implements AutoCloseable {
  private final Address address;
  private final Connector connector;
  private final Ticker ticker;

  /** Set from a question until its answer or time-out. */
  final AtomicBoolean busy = new AtomicBoolean();

  volatile @Nullable Vote latest;
  volatile long latestNanos;
  volatile @Nullable BatonException failure;

  private final LazyConnection<Connection> lazy = new LazyConnection<>(Connection::close);

  Voter(Address address, Connector connector, Ticker ticker) {
    this.ticker = ticker;
    this.address = address;
    this.connector = connector;
  }

  /** Returns null, and keeps the reason, if there is no answer. */
  @Nullable Vote ask(Duration timeout) {
    String master = connector.sentinelMaster();
    try {
      Connection open =
          lazy.get(
              () ->
                  master == null
                      ? connector.connect(address, timeout)
                      : connector.connectToSentinel(address, timeout));
      Vote vote =
          master == null
              ? Vote.ofClusterNode(open, address, timeout)
              : Vote.ofSentinel(open, master, timeout);
      latestNanos = ticker.now();
      latest = vote;
      failure = null;
      return vote;
    } catch (IOException | RuntimeException | Error e) {
      lazy.disconnect();
      failure = RedisErrors.explain(address, e);
      return null;
    }
  }

  @Override
  public void close() {
    lazy.close();
  }
}
