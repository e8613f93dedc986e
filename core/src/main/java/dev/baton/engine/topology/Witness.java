package dev.baton.engine.topology;

import dev.baton.redis.Address;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Someone other than the primary, who can tell whether it still is one. */
interface Witness extends AutoCloseable {
  /**
   * Asks now, and confirms each of the heartbeats that the answer bears out. Blocks for a bounded
   * time.
   *
   * @param primaries is told the primary of each shard, where the witness knows
   * @throws dev.baton.BatonException if part of the answer is missing, with the reason
   */
  void examine(List<Heartbeat> heartbeats, ObjIntConsumer<Address> primaries);

  @Override
  void close();
}
