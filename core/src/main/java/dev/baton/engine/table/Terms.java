package dev.baton.engine.table;

import dev.baton.engine.Timing;

/**
 * What a client says of itself in every table that it joins.
 *
 * @param label how others' messages name it
 * @param inbox the start of the channels on which it hears of grants
 */
public record Terms(
    String namespace, String label, String inbox, Timing timing, boolean skipRecovery) {
  public String channel(int shard) {
    return inbox + ":" + shard;
  }
}
