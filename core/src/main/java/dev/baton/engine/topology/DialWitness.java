package dev.baton.engine.topology;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.redis.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The default witness behind a plain endpoint, where nobody can be asked who the primary is. A
 * server has not been replaced if a newly dialled connection still reaches it.
 */
record DialWitness(EndpointProbe probe, HostLookup lookup, boolean dialsThroughCache)
    implements Witness {

  @Override
  public void examine(List<Heartbeat> heartbeats, ObjIntConsumer<Address> primaries) {
    if (heartbeats.isEmpty()) {
      lookup.refreshIfDue();
      return;
    }
    // With no replica to promote, a failed dial or lookup is just a full server or a DNS outage.
    boolean replaceable = heartbeats.stream().anyMatch(Heartbeat::hasHadReplica);
    InetAddress dialled = lookup.cached();
    // The lookup comes second, so that heartbeats which fail anyway use up no spellings.
    dial(heartbeats, replaceable);
    if (hasMoved(dialled, replaceable)) {
      dial(heartbeats, replaceable);
    }
    heartbeats.forEach(heartbeat -> heartbeat.confirm().accept(Heartbeat.NO_EPOCH));
  }

  private void dial(List<Heartbeat> heartbeats, boolean replaceable) {
    if (dialsThroughCache && lookup.hasMoved()) {
      lookup.refreshIfDue();
      throw new RedisUnavailableException(
          "Redis's host name has moved, and the application's client still has the old address"
              + " from the JVM's DNS cache");
    }
    try {
      probe.send(heartbeats);
    } catch (IOException e) {
      if (replaceable) {
        lookup.refreshIfDue();
        throw probe.explain(e);
      }
    } finally {
      probe.disconnect();
    }
  }

  private boolean hasMoved(@Nullable InetAddress dialled, boolean replaceable) {
    try {
      return !lookup.stillLeadsTo(dialled);
    } catch (BatonException e) {
      if (replaceable) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public void close() {
    probe.close();
  }
}
