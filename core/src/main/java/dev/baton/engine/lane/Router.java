package dev.baton.engine.lane;

import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Knows which node serves each shard, and keeps a lane to it. */
public final class Router implements AutoCloseable {
  /** Generous, since the first connection also loads the client library. */
  private static final Duration FIRST_DIAL_TIMEOUT = Duration.ofSeconds(3);

  private final Lane lane;
  private final List<Route> routes = new CopyOnWriteArrayList<>();

  /** Connects, or throws what stood in the way. */
  public Router(Connector connector, Timing timing, Threads threads) {
    Address node = connector.seeds().get(0);
    try {
      Link link = Link.open(connector, node, FIRST_DIAL_TIMEOUT);
      lane = new Lane(node, link, connector, timing, threads);
    } catch (IOException e) {
      throw Failures.explain(node, e);
    }
    lane.start();
  }

  public Route route(int shard, Source source) {
    Route route = new Route(this, shard, source);
    routes.add(route);
    return route;
  }

  Lane laneOf(int shard) {
    return lane;
  }

  public void tick(long now) {
    routes.forEach(Route::tick);
    lane.tick(now);
  }

  @Override
  public void close() {
    lane.close();
  }
}
