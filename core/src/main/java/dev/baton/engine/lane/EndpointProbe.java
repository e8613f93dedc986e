package dev.baton.engine.lane;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.redis.Connector;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A second connection to a plain endpoint, which checks that it leads to the lane's server. */
final class EndpointProbe implements AutoCloseable {
  private final Connector connector;
  private final Lane lane;
  private final Duration timeout;
  private final SideLine<Link> line = new SideLine<>(Link::close);

  /** A link that has confirmed the server, so that the next need not ask about it again. */
  private @Nullable Link proven;

  EndpointProbe(Connector connector, Lane lane, Link first, Duration timeout) {
    this.connector = connector;
    this.lane = lane;
    this.proven = first;
    this.timeout = timeout;
  }

  /** Dials unless connected, and returns the link once it has reached the server of each beat. */
  Link send(List<Beat> beats) throws IOException {
    Link earlier = proven;
    proven = null;
    Link link =
        line.get(
            () ->
                earlier == null
                    ? Link.open(connector, lane.address(), Router.DIAL_TIMEOUT)
                    : earlier.reopen(connector, lane.address(), Router.DIAL_TIMEOUT));
    for (Beat beat : beats) {
      if (!(link.call(beat.probe(), timeout) instanceof byte[] reply && reply[0] == 'k')) {
        lane.redial();
        throw new RedisUnavailableException(
            "a new connection to "
                + lane.node
                + " does not reach the server of the last heartbeat");
      }
    }
    proven = link;
    return link;
  }

  BatonException explain(Exception failure) {
    return Failures.explain(lane.node, failure);
  }

  void hangUp() {
    line.hangUp();
  }

  @Override
  public void close() {
    line.close();
  }
}
