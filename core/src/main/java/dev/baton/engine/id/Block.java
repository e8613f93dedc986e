package dev.baton.engine.id;

import dev.baton.engine.table.TableCommand;
import java.util.concurrent.atomic.AtomicLongArray;

/** Consecutive IDs that Redis has given to this process alone. */
final class Block {
  private static final int MIDDLE = 8;

  final long first;
  final long size;

  /** The command that got it. */
  final TableCommand order;

  final long bornNanos;

  /**
   * One count, with a cache line to itself. It starts at 0, so that drawing past the end of the
   * last block cannot overflow.
   */
  private final AtomicLongArray drawn = new AtomicLongArray(2 * MIDDLE + 1);

  /** Whether it has already led to an order for the next. */
  volatile boolean reordered;

  Block(long first, long size, TableCommand order, long bornNanos) {
    this.first = first;
    this.size = size;
    this.order = order;
    this.bornNanos = bornNanos;
  }

  /** Returns the next offset, which may be past the end. */
  long draw() {
    return drawn.getAndIncrement(MIDDLE);
  }

  long drawn() {
    return Math.min(drawn.get(MIDDLE), size);
  }
}
