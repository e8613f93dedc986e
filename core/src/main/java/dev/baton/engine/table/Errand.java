package dev.baton.engine.table;

import dev.baton.BatonException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An operation on the table that is not a lock; errands.lua has them all. It is sent only by a
 * trusted member and outside a recovery, and again until it is answered, so it may run twice.
 */
public final class Errand {
  /**
   * What Redis answered, or why it never will.
   *
   * @param term the stretch of trust in which it did: see {@link Table#trusts}
   */
  public record Answer(ByteBuffer data, long term, long nanos, @Nullable BatonException failure) {}

  final long madeNanos = System.nanoTime();
  final CompletableFuture<Answer> answer = new CompletableFuture<>();
  final char kind;
  final byte[] field;
  final byte[] details;

  /** From the answer, the errand that tells a Redis that has forgotten what it had said. */
  final Function<ByteBuffer, @Nullable Errand> reminder;

  boolean isReminder;

  public Errand(char kind, byte[] field, byte[] details) {
    this(kind, field, details, data -> null);
  }

  public Errand(
      char kind, byte[] field, byte[] details, Function<ByteBuffer, @Nullable Errand> reminder) {
    this.kind = kind;
    this.field = field;
    this.details = details;
    this.reminder = reminder;
  }

  /** Does nothing, but like any errand not before a recovery is over. */
  public static Errand ping() {
    return new Errand('P', new byte[0], new byte[0]);
  }

  /** Gives a lock that is in use the demand's capacity. */
  public static Errand resize(Demand demand) {
    return new Errand('Z', demand.field, ByteBuffer.allocate(4).putInt(demand.capacity).array());
  }

  /** Answers the stamp and the label of a lock's first holder, or nothing if it is free. */
  public static Errand holder(Demand demand) {
    return new Errand('H', demand.field, new byte[0]);
  }

  public boolean isDone() {
    return answer.isDone();
  }

  /** Nobody waits for it any more. */
  void cancel() {
    answer.cancel(false);
  }
}
