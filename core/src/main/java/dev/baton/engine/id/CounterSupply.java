package dev.baton.engine.id;

import dev.baton.BatonException;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.table.Errand;
import dev.baton.engine.table.Errand.Answer;
import dev.baton.engine.table.Shard;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Blocks from a count in Redis. When Redis forgets it, live clients remind it of what they
 * reserved, and after the recovery the application speaks for the others. So a block is safe only
 * while its client is trusted.
 */
final class CounterSupply implements Supply {
  static final long SMALLEST = 8;
  static final long LARGEST = 1 << 26;

  /** The highest ID that the application knew of, when this client had this identity. */
  private record Seed(double identity, long highest) {}

  private final Shard shard;
  private final byte[] field;
  private final long period;
  private final LongSupplier highestIssued;
  private final String what;
  private final ReentrantLock seeding = new ReentrantLock();
  private volatile Seed seed = new Seed(0, 0);

  /** One field can hold the counts of a few periods, which are days. */
  CounterSupply(Shard shard, byte[] field, long period, LongSupplier highestIssued, String what) {
    this.shard = shard;
    this.field = field;
    this.period = period;
    this.highestIssued = highestIssued;
    this.what = what;
  }

  @Override
  public Errand order(long size) {
    Errand order = errand(size);
    shard.table.send(order, Effort.WRITE);
    return order;
  }

  @Override
  public Block collect(Errand order, long size, long sinceNanos) {
    Block block = read(shard.await(order, sinceNanos, what));
    return block != null ? block : take(size);
  }

  /**
   * Gets a block that is safe now, for this caller alone. It is short only at the end of the range.
   */
  Block take(long size) {
    Block block;
    do {
      block = read(shard.run(errand(size), what));
    } while (block == null || !isSafe(block, System.nanoTime()));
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

  private Errand errand(long size) {
    Seed seed = this.seed;
    return new Errand('C', field, details(seed.highest, seed.identity, size), this::reminder);
  }

  private @Nullable Errand reminder(ByteBuffer answer) {
    return answer.get() == 'k' ? new Errand('R', field, details(answer.getLong(), 0, 0)) : null;
  }

  private byte[] details(long atLeast, double identity, long size) {
    return ByteBuffer.allocate(32)
        .putDouble((double) period)
        .putLong(atLeast)
        .putDouble(identity)
        .putDouble((double) size)
        .array();
  }

  /** Returns null if Redis had first to be told where to start. */
  private @Nullable Block read(Answer answer) {
    ByteBuffer data = answer.data();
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
    return new Block(last - size + 1, size, answer.term(), answer.nanos());
  }

  private void reseed(double identity) {
    seeding.lock();
    try {
      if (seed.identity != identity) {
        long highest = highestIssued.getAsLong();
        if (highest < 0) {
          throw new IllegalArgumentException(
              what + ": the highest issued must not be negative, but was " + highest);
        }
        seed = new Seed(identity, highest);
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
    return shard.table.trusts(block.term, now);
  }
}
