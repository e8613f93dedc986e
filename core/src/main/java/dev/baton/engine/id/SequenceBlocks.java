package dev.baton.engine.id;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.BatonException;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.table.TableCommand;
import dev.baton.engine.table.TableShard;
import dev.baton.internal.Inputs;
import dev.baton.internal.Messages;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * Blocks cut just below a ceiling that follows the table's clock. That never goes back, also when
 * Redis has forgotten everything, so a block is safe for ever.
 */
final class SequenceBlocks implements BlockSource {
  static final long SMALLEST = 4096;

  /** 16 ms of the ceiling's rise, which is well inside the smallest margin. */
  static final long LARGEST = 65_536;

  private static final long STALE_NANOS = SECONDS.toNanos(1);

  private final Supplier<TableShard> shard;
  private final Ticker ticker;
  private final byte[] field;
  private final String what;

  // The generator makes one call at a time.
  private long end = 1;
  private long earliestOrderNanos;

  SequenceBlocks(Supplier<TableShard> shard, String name, Ticker ticker) {
    this.ticker = ticker;
    this.earliestOrderNanos = ticker.now();
    this.shard = shard;
    this.field = Inputs.prefixed('q', "sequence name", name);
    this.what = "no ID from sequence " + Messages.quoted(name);
  }

  @Override
  public TableCommand order(long size) {
    ticker.sleep(earliestOrderNanos - ticker.now());
    byte[] details =
        ByteBuffer.allocate(16).putDouble((double) size).putDouble((double) end).array();
    TableCommand order = new TableCommand('S', field, details);
    shard.get().send(order, SendMode.WRITE);
    return order;
  }

  @Override
  public Block collect(TableCommand order, long size, long sinceNanos) {
    ByteBuffer answer = shard.get().await(order, sinceNanos, what);
    long first = (long) answer.getDouble();
    long ceiling = (long) answer.getDouble();
    if (ceiling >= 1L << 53) {
      throw new BatonException(what + ": its range is exhausted, since it ends in September 2095");
    } else if (ceiling < 0) {
      throw new BatonException(what + ": Redis's clock is before 2026, where its range begins");
    }
    end = Math.max(first, ceiling);
    if (end - first < size) {
      earliestOrderNanos = order.answeredNanos() + MILLISECONDS.toNanos(1); // Let the ceiling rise.
    }
    return new Block(first, end - first, order, order.answeredNanos());
  }

  @Override
  public boolean isSafe(Block block, long now) {
    return true;
  }

  @Override
  public boolean isStale(Block block, long now) {
    return now - block.bornNanos > STALE_NANOS;
  }
}
