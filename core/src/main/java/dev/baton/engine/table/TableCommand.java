package dev.baton.engine.table;

import dev.baton.engine.command.Command;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * An operation on the table that is not a lock; commands.lua has them all. It is sent only in a
 * confirmed session and outside a recovery, and again until it is answered, so it may run twice.
 */
public final class TableCommand extends Command {
  final char kind;

  /** From the answer, the command that restores it to a Redis that has forgotten. */
  final Function<ByteBuffer, @Nullable TableCommand> restore;

  long sentNanos;

  // The answer's future publishes these.
  long answeredNanos;
  LongPredicate validity = now -> false;

  public TableCommand(char kind, byte[] field, byte[] details) {
    this(kind, field, details, answer -> null);
  }

  public TableCommand(
      char kind,
      byte[] field,
      byte[] details,
      Function<ByteBuffer, @Nullable TableCommand> restore) {
    super(field, details);
    this.kind = kind;
    this.restore = restore;
  }

  /** Does nothing, but like any command not before a recovery is over. */
  public static TableCommand ping() {
    return new TableCommand('P', new byte[0], new byte[0]);
  }

  public long sentNanos() {
    return sentNanos;
  }

  public long answeredNanos() {
    return answeredNanos;
  }

  /** Whether Redis still stands by its answer, or would have it restored in time. */
  public boolean isValid(long now) {
    return validity.test(now);
  }
}
