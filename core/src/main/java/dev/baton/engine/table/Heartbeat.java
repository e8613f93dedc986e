package dev.baton.engine.table;

import dev.baton.engine.lane.Beat;
import dev.baton.engine.lane.Call;
import dev.baton.redis.Address;

/** An answered batch that has renewed everything this client holds in one table. */
record Heartbeat(
    Table table, long identity, long reign, long sentNanos, long redisMicros, Address node)
    implements Beat {
  @Override
  public int shard() {
    return table.shard;
  }

  @Override
  public Call probe() {
    return table.exchange.probe(this);
  }

  @Override
  public void confirm(long witnessedReign) {
    table.exchange.witnessed(this, witnessedReign);
  }

  @Override
  public void retryUnlessConfirmed() {
    table.exchange.examined(this);
  }
}
