package dev.baton.engine.lane;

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
final class DialWitness implements Witness {
  private final EndpointProbe probe;
  private final HostLookup lookup;
  private final boolean dialsThroughCache;

  DialWitness(EndpointProbe probe, HostLookup lookup, boolean dialsThroughCache) {
    this.probe = probe;
    this.lookup = lookup;
    this.dialsThroughCache = dialsThroughCache;
  }

  @Override
  public void examine(List<Beat> beats, ObjIntConsumer<Address> primaries) {
    if (beats.isEmpty()) {
      lookup.refreshIfDue();
      return;
    }
    // With no replica to promote, a failed dial or lookup is just a full server or a DNS outage.
    boolean replaceable = beats.stream().anyMatch(Beat::hasHadReplica);
    InetAddress dialled = lookup.cached();
    // The lookup comes second, so that heartbeats which fail anyway use up no spellings.
    dial(beats, replaceable);
    if (hasMoved(dialled, replaceable)) {
      dial(beats, replaceable);
    }
    beats.forEach(beat -> beat.confirm(Beat.NO_REIGN));
  }

  private void dial(List<Beat> beats, boolean replaceable) {
    if (dialsThroughCache && lookup.hasMoved()) {
      lookup.refreshIfDue();
      throw new RedisUnavailableException(
          "Redis's host name has moved, and the application's client still has the old address"
              + " from the JVM's DNS cache");
    }
    try {
      probe.send(beats);
    } catch (IOException e) {
      if (replaceable) {
        lookup.refreshIfDue();
        throw probe.explain(e);
      }
    } finally {
      probe.hangUp();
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
