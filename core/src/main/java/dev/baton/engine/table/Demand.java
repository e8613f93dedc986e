package dev.baton.engine.table;

import dev.baton.engine.Inputs;
import dev.baton.observe.LockKind;
import dev.baton.text.Words;
import java.nio.ByteBuffer;

/** What a caller asks of the table. The kinds of lock differ only in these values. */
public final class Demand {
  private static final int MOST_PERMITS = 10_000;

  /** The capacity of a read-write lock, all of which a writer takes. */
  private static final int ALL_READERS = 1 << 30;

  /** Kinds with one letter share a queue. queue.lua lists the letters too. */
  public enum Kind {
    EXCLUSIVE('x', LockKind.LOCK, "lock", 1, 1),
    READ('r', LockKind.READ_WRITE, "read lock", ALL_READERS, 1),
    WRITE('r', LockKind.READ_WRITE, "write lock", ALL_READERS, ALL_READERS),
    PERMITS('s', LockKind.SEMAPHORE, "semaphore", 1, 1),
    LEADER('e', LockKind.ELECTION, "election", 1, 1),
    JOB('j', LockKind.JOB, "job", 1, 1),
    LOADER('l', LockKind.CACHE_LOAD, "cache entry", 1, 1),
    WORKER('i', LockKind.SNOWFLAKE, "snowflake", 1, 1);

    public final LockKind shown;

    private final char letter;
    private final String noun;
    private final String nameWord;
    private final int capacity;
    private final int weight;

    Kind(char letter, LockKind shown, String noun, int capacity, int weight) {
      this.shown = shown;
      this.letter = letter;
      this.noun = noun;
      this.nameWord = noun + " name";
      this.capacity = capacity;
      this.weight = weight;
    }

    public static Kind withLetter(byte letter) {
      for (Kind kind : values()) {
        if (kind.letter == letter) {
          return kind;
        }
      }
      throw new IllegalArgumentException("no kind of lock has the letter " + letter);
    }

    private byte[] field(String name) {
      return Fields.of(letter, nameWord, name);
    }
  }

  public final Kind kind;
  public final String name;

  /** After how long a hold ends by itself, or 0. */
  public final long maxHoldNanos;

  final byte[] field;
  final int capacity;
  final int weight;

  /** Whether this process's callers queue locally, behind one place in Redis. */
  final boolean sharesTurn;

  private Demand(
      Kind kind,
      String name,
      byte[] field,
      int capacity,
      int weight,
      long maxHoldNanos,
      boolean sharesTurn) {
    this.kind = kind;
    this.name = name;
    this.field = field;
    this.capacity = capacity;
    this.weight = weight;
    this.maxHoldNanos = maxHoldNanos;
    this.sharesTurn = sharesTurn;
  }

  public static Demand of(Kind kind, String name) {
    return new Demand(kind, name, kind.field(name), kind.capacity, kind.weight, 0, false);
  }

  public static Demand exclusive(String name, boolean fair, long maxHoldNanos) {
    Kind kind = Kind.EXCLUSIVE;
    return new Demand(kind, name, kind.field(name), 1, 1, maxHoldNanos, !fair && maxHoldNanos == 0);
  }

  public static Demand permits(String name, int size, int count) {
    Inputs.within("a semaphore's permits", size, 1, MOST_PERMITS);
    Inputs.within("the permits of one lease", count, 1, size);
    return new Demand(Kind.PERMITS, name, Kind.PERMITS.field(name), size, count, 0, false);
  }

  /** One worker number of a Snowflake. All lie in the shard of its name, and so share a clock. */
  public static Demand worker(String name, int number) {
    byte[] pool = Kind.WORKER.field(name);
    byte[] field = ByteBuffer.allocate(pool.length + 4).put(pool).putInt(number).array();
    return new Demand(Kind.WORKER, name, field, 1, 1, 0, false);
  }

  public boolean asksTheSameAs(Demand other) {
    return kind == other.kind && weight == other.weight && name.equals(other.name);
  }

  /** How many permits of a semaphore it asks for, or 0. */
  public int permits() {
    return kind == Kind.PERMITS ? weight : 0;
  }

  @Override
  public String toString() {
    return kind.noun + " " + Words.quoted(name);
  }
}
