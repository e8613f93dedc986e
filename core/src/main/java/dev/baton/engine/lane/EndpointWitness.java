package dev.baton.engine.lane;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Timing;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The witness behind a plain endpoint, where nobody can be asked who the primary is.
 *
 * <p>By default it is the endpoint itself: a server has not been replaced if a newly dialled
 * connection still reaches it. With {@code replicas(n)} it is the replicas: a primary whose write
 * reaches them all has not been replaced by one of them. WAIT stalls its connection and covers only
 * what was written there, so it too has a connection of its own, and a write of its own.
 */
final class EndpointWitness implements Witness {
  private final Connector connector;
  private final Lane lane;
  private final HostLookup lookup;
  private final int replicas;
  private final Duration timeout;
  private final SideLine<Link> line = new SideLine<>(Link::close);

  /** A link that has confirmed the server, so that the next need not ask about it again. */
  private @Nullable Link proven;

  EndpointWitness(Connector connector, Lane lane, Link first, int replicas, Timing timing) {
    this.proven = first;
    this.connector = connector;
    this.lane = lane;
    this.lookup = new HostLookup(first.dialled());
    this.replicas = replicas;
    this.timeout = timing.replyTimeout();
  }

  @Override
  public void examine(List<Beat> beats, ObjIntConsumer<Address> primaries) {
    if (!beats.isEmpty() || lookup.isOld()) {
      lane.dialAs(lookup.now());
    }
    if (beats.isEmpty()) {
      return;
    }
    try {
      probe(beats);
      beats.forEach(beat -> beat.confirm(Beat.NO_REIGN));
    } catch (IOException | BatonException e) {
      line.hangUp();
      if (replicas > 0) {
        lane.redial(); // The endpoint may lead elsewhere by now.
      }
      if (replicas > 0
          || e instanceof BatonException
          || beats.stream().anyMatch(Beat::hasHadReplica)) {
        throw e instanceof BatonException known ? known : Failures.explain(lane.node, e);
      }
      // With no replica to promote, an endpoint that takes no connection is just a full server.
      beats.forEach(beat -> beat.confirm(Beat.NO_REIGN));
    } finally {
      if (replicas == 0) {
        line.hangUp();
      }
    }
  }

  private void probe(List<Beat> beats) throws IOException {
    if (replicas == 0 && lookup.hasMoved() && lane.node.equals(Address.UNDISCLOSED)) {
      throw new RedisUnavailableException(
          "Redis's host name has moved, and the application's client still has the old address"
              + " from the JVM's DNS cache");
    }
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
    if (replicas > 0) {
      String millis = Long.toString(timeout.toMillis() / 2);
      Object reached = link.ask(timeout.plusMillis(100), "WAIT", "" + replicas, millis);
      if (!(reached instanceof Long count) || count < replicas) {
        throw new RedisUnavailableException(
            "a heartbeat reached " + reached + " of the " + replicas + " replicas of " + lane.node);
      }
    }
    proven = link;
  }

  @Override
  public void close() {
    line.close();
  }
}
