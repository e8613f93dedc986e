package dev.baton.engine.table;

import dev.baton.engine.Words;
import java.nio.ByteBuffer;

/** What a caller asks of the table. The kinds of lock differ only in these values. */
public final class Demand {
  public final String name;

  /** After how long a hold ends by itself, or 0. */
  public final long maxHoldNanos;

  final byte[] field;
  final int capacity;
  final int weight;

  /** Whether this process's callers queue locally, behind one place in Redis. */
  final boolean sharesTurn;

  private Demand(
      String name, byte[] field, int capacity, int weight, long maxHoldNanos, boolean sharesTurn) {
    this.name = name;
    this.field = field;
    this.capacity = capacity;
    this.weight = weight;
    this.maxHoldNanos = maxHoldNanos;
    this.sharesTurn = sharesTurn;
  }

  public static Demand exclusive(String name, boolean fair, long maxHoldNanos) {
    byte[] field = Fields.of('x', "lock name", name);
    return new Demand(name, field, 1, 1, maxHoldNanos, !fair && maxHoldNanos == 0);
  }

  /** One worker number of a Snowflake. All lie in the shard of its name, and so share a clock. */
  public static Demand worker(String name, int number) {
    byte[] pool = Fields.of('i', "snowflake name", name);
    byte[] field = ByteBuffer.allocate(pool.length + 4).put(pool).putInt(number).array();
    return new Demand(name, field, 1, 1, 0, false);
  }

  /** Whether it is not released, but stays taken until a margin after its client has left. */
  boolean rests() {
    return field[0] == 'i';
  }

  @Override
  public String toString() {
    return (rests() ? "a worker of Snowflake " : "lock ") + Words.quoted(name);
  }
}
