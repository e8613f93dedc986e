package dev.baton.engine.state;

import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockStore;
import dev.baton.engine.store.StoreShard;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The local state for each shard of a store, made when a name in it is first used. */
public final class LockShards {
  private final LockStore store;
  private final Function<StoreShard, LockShard> newShard;
  private final Map<StoreShard, LockShard> shards = new ConcurrentHashMap<>();

  /** {@code label} is how messages name this process. */
  public LockShards(LockStore store, String label, Scheduler scheduler) {
    Backlog backlog = new Backlog();
    this.store = store;
    this.newShard = shard -> new LockShard(shard, label, backlog);
    scheduler.every(Timing.TICK_NANOS, () -> shards.values().forEach(LockShard::tick));
  }

  public LockShard of(String name) {
    StoreShard shard = store.shard(name);
    LockShard known = shards.get(shard);
    return known != null ? known : shards.computeIfAbsent(shard, newShard);
  }
}
