package dev.baton.engine.lane;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.redis.Address;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * The witness for {@code replicas(n)}: a primary whose write reaches all its replicas has not been
 * replaced by one of them. WAIT stalls its connection and covers only what was written there, so it
 * follows the probe's write on the probe's connection.
 */
final class ReplicaWitness implements Witness {
  private final EndpointProbe probe;
  private final HostLookup lookup;
  private final Lane lane;
  private final int replicas;
  private final Duration timeout;

  ReplicaWitness(
      EndpointProbe probe, HostLookup lookup, Lane lane, int replicas, Duration timeout) {
    this.probe = probe;
    this.lookup = lookup;
    this.lane = lane;
    this.replicas = replicas;
    this.timeout = timeout;
  }

  @Override
  public void examine(List<Beat> beats, ObjIntConsumer<Address> primaries) {
    lookup.refreshIfDue();
    if (beats.isEmpty()) {
      return;
    }
    try {
      awaitReplicas(probe.send(beats));
    } catch (IOException | BatonException e) {
      probe.hangUp();
      lane.redial(); // The endpoint may lead elsewhere by now.
      throw e instanceof BatonException known ? known : probe.explain(e);
    }
    beats.forEach(beat -> beat.confirm(Beat.NO_REIGN));
  }

  private void awaitReplicas(Link link) throws IOException {
    String millis = Long.toString(timeout.toMillis() / 2);
    Object reached = link.ask(timeout.plusMillis(100), "WAIT", "" + replicas, millis);
    if (!(reached instanceof Long count) || count < replicas) {
      throw new RedisUnavailableException(
          "a heartbeat reached " + reached + " of the " + replicas + " replicas of " + lane.node);
    }
  }

  @Override
  public void close() {
    probe.close();
  }
}
