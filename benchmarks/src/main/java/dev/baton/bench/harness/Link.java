package dev.baton.bench.harness;

import dev.baton.bench.harness.Entrant.Operation;
import java.util.List;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol;

/**
 * The most that the way to Redis allows: callers that cost nothing, and a server that only PINGs.
 */
public final class Link {
  public static final String NAME = "limit";

  private Link() {}

  /** Each of {@code callers} needs {@code trips} round trips, and all share each one. */
  public static Runner limit(int callers, int trips) {
    return new Runner(
        NAME,
        Role.LIMIT,
        (uri, open) ->
            List.of(pings(open.add(new Connection(uri.getHost(), uri.getPort())), callers, trips)));
  }

  private static Operation pings(Connection redis, int callers, int trips) {
    return tally -> {
      for (int trip = 0; trip < trips; trip++) {
        for (int caller = 0; caller < callers; caller++) {
          redis.sendCommand(Protocol.Command.PING);
        }
        redis.getMany(callers);
      }
      tally.count(callers);
    };
  }
}
