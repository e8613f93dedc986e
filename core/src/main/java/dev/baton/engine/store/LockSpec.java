package dev.baton.engine.store;

import dev.baton.internal.Inputs;
import dev.baton.internal.Messages;
import dev.baton.observe.LockKind;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What a caller asks of a store. The kinds of lock differ only in these values.
 *
 * @param key tells the lock from all others: the letter of its kind, then its name
 * @param maxHoldNanos after how long a hold ends by itself, or 0
 * @param sharesTurn whether this process's callers queue locally, behind one request in the store
 */
@SuppressWarnings("ArrayRecordComponent") // Specs are never compared whole.
public record LockSpec(
    Kind kind,
    String name,
    byte[] key,
    int capacity,
    int weight,
    long maxHoldNanos,
    boolean sharesTurn) {
  private static final int MAX_PERMITS = 10_000;

  /** The capacity of a read-write lock, all of which a writer takes. */
  private static final int ALL_READERS = 1 << 30;

  /** Kinds with one letter share a queue. holders.lua lists the letters too. */
  public enum Kind {
    EXCLUSIVE('x', LockKind.LOCK, "lock"),
    READ('r', LockKind.READ_WRITE, "read lock"),
    WRITE('r', LockKind.READ_WRITE, "write lock"),
    PERMITS('s', LockKind.SEMAPHORE, "semaphore"),
    LEADER('e', LockKind.ELECTION, "election"),
    JOB('j', LockKind.JOB, "job"),
    LOADER('l', LockKind.CACHE_LOAD, "cache entry"),
    WORKER('i', LockKind.SNOWFLAKE, "snowflake");

    public final LockKind shown;
    private final char letter;
    private final String noun;
    private final String nameWord;

    Kind(char letter, LockKind shown, String noun) {
      this.shown = shown;
      this.letter = letter;
      this.noun = noun;
      this.nameWord = noun + " name";
    }

    public static Kind withLetter(byte letter) {
      return Arrays.stream(values()).filter(kind -> kind.letter == letter).findAny().orElseThrow();
    }

    private byte[] key(String name) {
      return Inputs.prefixed(letter, nameWord, name);
    }
  }

  public static LockSpec of(Kind kind, String name, long maxHoldNanos) {
    int capacity = kind == Kind.READ || kind == Kind.WRITE ? ALL_READERS : 1;
    int weight = kind == Kind.WRITE ? ALL_READERS : 1;
    return new LockSpec(kind, name, kind.key(name), capacity, weight, maxHoldNanos, false);
  }

  public static LockSpec exclusive(String name, boolean fair, long maxHoldNanos) {
    Kind kind = Kind.EXCLUSIVE;
    return new LockSpec(kind, name, kind.key(name), 1, 1, maxHoldNanos, !fair && maxHoldNanos == 0);
  }

  public static LockSpec permits(String name, int size, int count, long maxHoldNanos) {
    Inputs.within("a semaphore's permits", size, 1, MAX_PERMITS);
    Inputs.within("the permits of one lease", count, 1, size);
    Kind kind = Kind.PERMITS;
    return new LockSpec(kind, name, kind.key(name), size, count, maxHoldNanos, false);
  }

  /** One worker number of a Snowflake. All lie in the shard of its name, and so share a clock. */
  public static LockSpec worker(String name, int number) {
    byte[] pool = Kind.WORKER.key(name);
    byte[] key = ByteBuffer.allocate(pool.length + 4).put(pool).putInt(number).array();
    return new LockSpec(Kind.WORKER, name, key, 1, 1, 0, false);
  }

  /** As text, what tells the lock from all others. Snowflake workers of one name share it. */
  public String id() {
    return kind.letter + name;
  }

  public static String nameOf(String id) {
    return id.substring(1);
  }

  @Override
  public String toString() {
    return kind.noun + " " + Messages.quoted(name);
  }
}
