package dev.baton.engine.lane;

import dev.baton.RedisUnavailableException;
import dev.baton.engine.Timing;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * The witness behind a plain endpoint: a primary whose write reaches all its replicas has not been
 * replaced by one of them. WAIT stalls its connection and covers only what was written there, so it
 * has a connection of its own, and a write of its own.
 */
final class Replicas implements Witness {
  private final Connector connector;
  private final Address endpoint;
  private final int count;
  private final Duration timeout;
  private final Runnable redial;
  private final SideLine<Link> line = new SideLine<>(Link::close);

  /** {@code redial} is run after a failure, since the endpoint may lead elsewhere by now. */
  Replicas(Connector connector, Address endpoint, int count, Timing timing, Runnable redial) {
    this.connector = connector;
    this.endpoint = endpoint;
    this.count = count;
    this.timeout = timing.replyTimeout();
    this.redial = redial;
  }

  @Override
  public void examine(List<Beat> beats, ObjIntConsumer<Address> primaries) {
    if (beats.isEmpty()) {
      return;
    }
    boolean confirmed = false;
    try {
      Link open = line.get(() -> Link.open(connector, endpoint, Router.DIAL_TIMEOUT));

      for (Beat beat : beats) {
        open.write(List.of(beat.probe()));
        if (!(open.read(timeout) instanceof byte[] reply && reply[0] == 'k')) {
          throw new IOException("it leads to two different servers");
        }
      }
      String millis = Long.toString(timeout.toMillis() / 2);
      Object reached = open.ask(timeout.plusMillis(100), "WAIT", Integer.toString(count), millis);
      if (!(reached instanceof Long replicas) || replicas < count) {
        throw new RedisUnavailableException(
            "a heartbeat reached " + reached + " of the " + count + " replicas of " + endpoint);
      }
      confirmed = true;
      beats.forEach(beat -> beat.confirm(Beat.NO_REIGN));
    } catch (IOException e) {
      throw Failures.explain(endpoint, e);
    } finally {
      if (!confirmed) {
        line.hangUp();
        redial.run();
      }
    }
  }

  @Override
  public void close() {
    line.close();
  }
}
