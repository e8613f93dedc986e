package dev.baton.engine.id;

import dev.baton.engine.table.TableCommand;

/** Where a generator's blocks come from, and how long they keep. */
interface BlockSource {
  /** Asks for a block, without waiting. */
  TableCommand order(long size);

  /** Waits for an order. The block may be smaller than asked for, or empty. */
  Block collect(TableCommand order, long size, long sinceNanos);

  /** Whether IDs from the block are still unique. */
  boolean isSafe(Block block, long now);

  /** Whether a new block would be better, if one can be had. */
  default boolean isStale(Block block, long now) {
    return false;
  }
}
