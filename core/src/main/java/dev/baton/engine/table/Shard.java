package dev.baton.engine.table;

import dev.baton.engine.lane.Route;
import dev.baton.engine.lane.Router;

/** A table, and its way to Redis. */
public final class Shard {
  public final Table table;
  public final Route route;

  Shard(int index, int shards, Terms terms, Router router) {
    table = new Table(terms, index, shards, router.hasWitness(), System::nanoTime, this::send);
    route = router.route(index, table);
  }

  private void send(Route.Effort effort) {
    route.send(effort);
  }
}
