package dev.baton.engine.id;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.table.TableCommand;
import dev.baton.id.IdGenerator;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/*
 * Draws IDs from a block, at the price of one atomic add and one reading of the clock, and orders
 * the next block half-way.
 *
 * I1. A block is replaced only by a higher one, so IDs rise.
 * I2. At most one order is open. A failed wait leaves it open for the next caller.
 * I3. An ID is checked after it is drawn, so none is drawn past the lease, wherever a freeze falls.
 */
final class BlockGenerator implements IdGenerator {
  /** How long a block should last, where the size follows demand. */
  private static final long BLOCK_NANOS = MILLISECONDS.toNanos(250);

  /** How long a caller with a stale block waits for a fresh one. */
  private static final long REFRESH_NANOS = MILLISECONDS.toNanos(100);

  private final Ticker ticker;
  private final BlockSource source;
  private final long smallest;
  private final long largest;
  private final LongConsumer onBlock;
  private volatile Block current;

  private final ReentrantLock replacing = new ReentrantLock();
  private @Nullable TableCommand order;
  private long orderSize;

  /** Blocks of a fixed size are not ordered ahead. */
  BlockGenerator(
      Ticker ticker, BlockSource source, long smallest, long largest, LongConsumer onBlock) {
    this.onBlock = onBlock;
    this.ticker = ticker;
    this.source = source;
    this.smallest = smallest;
    this.largest = largest;
    this.orderSize = smallest;
    this.current = empty();
  }

  private Block empty() {
    return new Block(0, 0, TableCommand.ping(), ticker.now());
  }

  @Override
  public long nextId() {
    Block block = current;
    long offset = block.draw();
    long start = ticker.now();
    for (long now = start; ; now = ticker.now()) {
      boolean usable = offset < block.size && source.isSafe(block, now);
      if (usable && !source.isStale(block, now)) {
        orderAheadIfDue(block, offset);
        return block.first + offset;
      }
      if (!replace(block, usable, start)) {
        return block.first + offset;
      }
      block = current;
      offset = block.draw();
    }
  }

  private void orderAheadIfDue(Block block, long offset) {
    if (!block.reordered && offset >= block.size / 2 && replacing.tryLock()) {
      try {
        block.reordered = true;
        if (block == current && smallest < largest && block.size == orderSize) {
          openOrder(block);
        }
      } finally {
        replacing.unlock();
      }
    }
  }

  /** Returns false if the block is still {@code usable}, and Redis is too slow to wait for. */
  private boolean replace(Block old, boolean usable, long sinceNanos) {
    replacing.lock();
    try {
      if (old != current) {
        return true;
      }
      TableCommand open = openOrder(old);
      if (usable && !ticker.await(open.answer, open.sentNanos() + REFRESH_NANOS)) {
        return false;
      }
      try {
        current = source.collect(open, orderSize, sinceNanos);
        onBlock.accept(current.size);
      } finally {
        order = open.answer.isDone() ? null : open;
      }
      return true;
    } finally {
      replacing.unlock();
    }
  }

  private TableCommand openOrder(Block block) {
    if (order == null) {
      double drawn = (double) block.drawn();
      long demand = (long) (drawn * BLOCK_NANOS / (ticker.now() - block.bornNanos + 1));
      orderSize = Math.max(smallest, Math.min(demand, Math.min(4 * orderSize, largest)));
      order = source.order(orderSize);
    }
    return order;
  }

  /** The next call has to ask Redis, and so learns that its Baton is closed. */
  void close() {
    current = empty();
  }
}
