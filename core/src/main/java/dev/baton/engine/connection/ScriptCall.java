package dev.baton.engine.connection;

import dev.baton.BatonException;
import dev.baton.redis.Address;
import dev.baton.redis.ErrorReply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a script, for a batch of operations. It ends in exactly one of {@link #answered},
 * {@link #rejected} and {@link #unanswered}; none may block.
 */
public interface ScriptCall {
  /** Null for an MGET of the keys. */
  @Nullable Script script();

  /** How many of the {@link #words} are keys. */
  int keyCount();

  /**
   * The keys, then the arguments. The connection adds a last one: see {@link
   * NodeConnection#history}.
   */
  List<byte[]> words();

  /** The script ran on {@code node}, or on the node to which that one was moving the key. */
  void answered(byte[] reply, Address node);

  /** The reply to an MGET. */
  default void answered(List<?> values) {
    unanswered();
  }

  /** Redis refused the script, or it failed. */
  default void rejected(ErrorReply error, BatonException cause) {
    unanswered();
  }

  /** The script may or may not have run. */
  void unanswered();
}
