package dev.baton.engine.table;

import dev.baton.engine.lane.Beat;
import dev.baton.engine.lane.Call;
import dev.baton.redis.Address;

/** An answered batch that has renewed everything this client holds in one table. */
record Heartbeat(
    Table table,
    long identity,
    long reign,
    long sentNanos,
    long answeredNanos,
    Address node,
    boolean hasHadReplica)
    implements Beat {
  @Override
  public int shard() {
    return table.shard;
  }

  @Override
  public Call probe() {
    return table.exchange.probe();
  }

  @Override
  public void confirm(long witnessedReign) {
    table.exchange.witnessed(this, witnessedReign);
  }
}
