package dev.baton.engine.id;

import dev.baton.BatonException;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.table.TableCommand;
import dev.baton.engine.table.TableShard;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Blocks from a count in Redis. When Redis forgets it, live clients restore what they reserved, and
 * after the recovery the application speaks for the others. So a block is safe only while its
 * client's session is valid.
 */
final class CounterBlocks implements BlockSource {
  static final long SMALLEST = 8;
  static final long LARGEST = 1 << 26;

  /** The highest ID that the application knew of, when this client had this session. */
  private record Seed(double session, long highest) {}

  private final Supplier<TableShard> shard;
  private final byte[] field;
  private final long period;
  private final LongSupplier highestIssued;
  private final String what;
  private final ReentrantLock seeding = new ReentrantLock();
  private volatile Seed seed = new Seed(0, 0);

  /** One field can hold the counts of a few periods, which are days. */
  CounterBlocks(
      Supplier<TableShard> shard,
      byte[] field,
      long period,
      LongSupplier highestIssued,
      String what) {
    this.shard = shard;
    this.field = field;
    this.period = period;
    this.highestIssued = highestIssued;
    this.what = what;
  }

  @Override
  public TableCommand order(long size) {
    TableCommand order = command(size);
    shard.get().send(order, SendMode.WRITE);
    return order;
  }

  @Override
  public Block collect(TableCommand order, long size, long sinceNanos) {
    Block block = read(order, shard.get().await(order, sinceNanos, what));
    return block != null ? block : take(size);
  }

  /**
   * Gets a block that is safe now, for this caller alone. It is short only at the end of the range.
   */
  Block take(long size) {
    Block block;
    do {
      TableCommand order = command(size);
      block = read(order, shard.get().run(order, what));
    } while (block == null || !isSafe(block, shard.get().monitor().now()));
    return block;
  }

  /** Like {@link #take}, but all or an error. */
  long takeAll(long size) {
    Block block = take(size);
    if (block.size < size) {
      throw exhausted();
    }
    return block.first;
  }

  private TableCommand command(long size) {
    Seed seed = this.seed;
    return new TableCommand('C', field, details(seed.highest, seed.session, size), this::restore);
  }

  private @Nullable TableCommand restore(ByteBuffer answer) {
    return answer.get() == 'k'
        ? new TableCommand('R', field, details(answer.getLong(), 0, 0))
        : null;
  }

  private byte[] details(long atLeast, double session, long size) {
    return ByteBuffer.allocate(32)
        .putDouble((double) period)
        .putLong(atLeast)
        .putDouble(session)
        .putDouble((double) size)
        .array();
  }

  /** Returns null if Redis had first to be told where to start. */
  private @Nullable Block read(TableCommand order, ByteBuffer data) {
    byte outcome = data.get();
    if (outcome == 's') {
      reseed(data.getDouble());
      return null;
    } else if (outcome == 'o') {
      throw new BatonException(what + ": Redis has moved on by more than two days");
    }
    long last = data.getLong();
    long size = (long) data.getDouble();
    if (size == 0) {
      throw exhausted();
    }
    return new Block(last - size + 1, size, order, order.answeredNanos());
  }

  private void reseed(double session) {
    seeding.lock();
    try {
      if (seed.session != session) {
        long highest = highestIssued.getAsLong();
        if (highest < 0) {
          throw new IllegalArgumentException(
              what + ": the highest issued must not be negative, but was " + highest);
        }
        seed = new Seed(session, highest);
      }
    } finally {
      seeding.unlock();
    }
  }

  private BatonException exhausted() {
    return new BatonException(what + ": its range is exhausted at " + Long.MAX_VALUE);
  }

  @Override
  public boolean isSafe(Block block, long now) {
    return block.order.isValid(now);
  }
}
