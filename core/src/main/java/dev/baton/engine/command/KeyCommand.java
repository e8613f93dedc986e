package dev.baton.engine.command;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/** A command on a key of its own, for a {@link KeyBatcher}. Set its fields before sending it. */
public final class KeyCommand extends Command {
  public final long madeNanos;

  /** Sees the answer before whoever waits for it does. */
  public Consumer<ByteBuffer> onAnswer = answer -> {};

  /** Whether its script takes a run of equal commands as one, with a count. */
  public boolean merges;

  /** How large its answer may be, where no script limits that. */
  public int expectedBytes;

  /** Whether it may be sent again when nobody knows if it has run. */
  final boolean repeatable;

  public KeyCommand(byte[] key, byte[] operation, boolean repeatable, long now) {
    super(key, operation);
    this.repeatable = repeatable;
    this.madeNanos = now;
  }

  boolean repeats(KeyCommand before) {
    return merges && Arrays.equals(key, before.key) && Arrays.equals(operation, before.operation);
  }
}
