package dev.baton.engine.id;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.BatonException;
import dev.baton.engine.Futures;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.table.Errand;
import dev.baton.engine.table.Errand.Answer;
import dev.baton.engine.table.Fields;
import dev.baton.engine.table.Shard;
import dev.baton.text.Words;
import java.nio.ByteBuffer;

/**
 * Blocks cut just below a ceiling that follows the table's clock. That never goes back, also when
 * Redis has forgotten everything, so a block is safe for ever.
 */
final class SequenceSupply implements Supply {
  static final long SMALLEST = 4096;

  /** 16 ms of the ceiling's rise, which is well inside the smallest margin. */
  static final long LARGEST = 65_536;

  private static final long STALE_NANOS = SECONDS.toNanos(1);

  private final Shard shard;
  private final byte[] field;
  private final String what;

  // The generator makes one call at a time.
  private long end = 1;
  private long earliestOrderNanos = System.nanoTime();

  SequenceSupply(Shard shard, String name) {
    this.shard = shard;
    this.field = Fields.of('q', "sequence name", name);
    this.what = "no ID from sequence " + Words.quoted(name);
  }

  @Override
  public Errand order(long size) {
    Futures.pause(earliestOrderNanos - System.nanoTime());
    byte[] details =
        ByteBuffer.allocate(16).putDouble((double) size).putDouble((double) end).array();
    Errand order = new Errand('S', field, details);
    shard.table.send(order, Effort.WRITE);
    return order;
  }

  @Override
  public Block collect(Errand order, long size, long sinceNanos) {
    Answer answer = shard.await(order, sinceNanos, what);
    long first = (long) answer.data().getDouble();
    long ceiling = (long) answer.data().getDouble();
    if (ceiling >= 1L << 53) {
      throw new BatonException(what + ": its range is exhausted, since it ends in September 2095");
    } else if (ceiling < 0) {
      throw new BatonException(what + ": Redis's clock is before 2026, where its range begins");
    }
    end = Math.max(first, ceiling);
    if (end - first < size) {
      earliestOrderNanos = answer.nanos() + MILLISECONDS.toNanos(1); // Let the ceiling rise.
    }
    return new Block(first, end - first, answer.term(), answer.nanos());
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
