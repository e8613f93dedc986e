package dev.baton.engine.table;

import dev.baton.engine.lane.Route;
import dev.baton.engine.lane.Router;

/** A table, and its way to Redis. */
public final class Shard {
  public final Table table;
  public final Route route;

  Shard(int index, Terms terms, Router router) {
    String key = terms.namespace() + ":{0}:locks";
    table = new Table(terms, key, index == 0, System::nanoTime, this::send);
    route = router.route(index, table);
  }

  private void send(Route.Effort effort) {
    route.send(effort);
  }
}
