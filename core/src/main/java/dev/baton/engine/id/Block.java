package dev.baton.engine.id;

import java.util.concurrent.atomic.AtomicLong;

/** Consecutive IDs that Redis has given to this process alone. */
final class Block {
  final long first;
  final long size;

  /** The stretch of trust in which it was given. */
  final long term;

  final long bornNanos;

  /** Counts from 0, so that drawing past the end of the last block cannot overflow. */
  final AtomicLong drawn = new AtomicLong();

  /** Offsets below this need no further check. */
  volatile long unchecked;

  volatile long checkedNanos;

  /** Whether it has already led to an order for the next. */
  volatile boolean reordered;

  Block(long first, long size, long term, long bornNanos) {
    this.first = first;
    this.size = size;
    this.term = term;
    this.bornNanos = bornNanos;
  }
}
