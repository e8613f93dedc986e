package dev.baton.engine.table;

import dev.baton.engine.Inputs;
import dev.baton.engine.Words;

/** What a caller asks of the table. The kinds of lock differ only in these values. */
public final class Demand {
  public final String name;

  /** After how long a hold ends by itself, or 0. */
  public final long maxHoldNanos;

  /** The lock's field in Redis: a letter for its kind, then its name. */
  final byte[] field;

  final int capacity;
  final int weight;

  /** Whether this process's callers queue locally, behind one place in Redis. */
  final boolean sharesTurn;

  private Demand(
      char kind, String name, int capacity, int weight, long maxHoldNanos, boolean sharesTurn) {
    byte[] bytes = Inputs.name("lock name", name);
    this.name = name;
    this.field = new byte[bytes.length + 1];
    field[0] = (byte) kind;
    System.arraycopy(bytes, 0, field, 1, bytes.length);
    this.capacity = capacity;
    this.weight = weight;
    this.maxHoldNanos = maxHoldNanos;
    this.sharesTurn = sharesTurn;
  }

  public static Demand exclusive(String name, boolean fair, long maxHoldNanos) {
    return new Demand('x', name, 1, 1, maxHoldNanos, !fair && maxHoldNanos == 0);
  }

  @Override
  public String toString() {
    return "lock " + Words.quoted(name);
  }
}
