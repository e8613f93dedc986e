package dev.baton.engine.lane;

import dev.baton.BatonException;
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

  /** Set from a question until its answer or time-out. */
  final AtomicBoolean busy = new AtomicBoolean();

  volatile @Nullable Ballot latest;
  volatile long latestNanos;
  volatile @Nullable BatonException failure;

  private final SideLine<Connection> line = new SideLine<>(Connection::close);

  Voter(Address address, Connector connector) {
    this.address = address;
    this.connector = connector;
  }

  /** Returns null, and keeps the reason, if there is no answer. */
  @Nullable Ballot ask(Duration timeout) {
    String master = connector.sentinelMaster();
    try {
      Connection open =
          line.get(
              () ->
                  master == null
                      ? connector.connect(address, timeout)
                      : connector.connectToSentinel(address, timeout));
      Ballot ballot =
          master == null
              ? Ballot.ofClusterNode(open, address, timeout)
              : Ballot.ofSentinel(open, master, timeout);
      latestNanos = System.nanoTime();
      latest = ballot;
      failure = null;
      return ballot;
    } catch (IOException | RuntimeException | Error e) {
      line.hangUp();
      failure = Failures.explain(address, e);
      return null;
    }
  }

  @Override
  public void close() {
    line.close();
  }
}
