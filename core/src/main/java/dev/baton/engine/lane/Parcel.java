package dev.baton.engine.lane;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One operation on one key, for a {@link Courier}.
 *
 * <p>Its answer arrives on an I/O thread, so nothing that depends on it may block or run users'
 * code. It is not sent any more once that future is done, which cancelling also achieves.
 */
public final class Parcel {
  public final long madeNanos = System.nanoTime();
  public final CompletableFuture<ByteBuffer> answer = new CompletableFuture<>();

  /** Sees the answer before whoever waits for it does. Set it before sending. */
  public Consumer<ByteBuffer> onAnswer = answer -> {};

  /**
   * Whether its script takes a run of equal parcels as one, with a count. Set it before sending.
   */
  public boolean merges;

  /** How large its answer may be, where no script limits that. Set it before sending. */
  public int expectedBytes;

  final byte[] key;
  final byte[] operation;

  /** Whether it may be sent again when nobody knows if it has run. */
  final boolean repeatable;

  public Parcel(byte[] key, byte[] operation, boolean repeatable) {
    this.key = key;
    this.operation = operation;
    this.repeatable = repeatable;
  }

  boolean repeats(Parcel before) {
    return merges && Arrays.equals(key, before.key) && Arrays.equals(operation, before.operation);
  }
}
