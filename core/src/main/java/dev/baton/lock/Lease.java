package dev.baton.lock;

import dev.baton.LeaseLostException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One hold of a lock. Baton renews it until it is closed. It belongs to whoever has this handle,
 * not to a thread: any thread may close it.
 */
public interface Lease extends AutoCloseable {
  /**
   * The fencing token: higher for each new exclusive hold of the name, unchanged by re-entry. Check
   * it where the data lives, to stop a holder that froze past its lease. It exceeds 2^53, so put it
   * in JSON as a string.
   */
  long token();

  /** The token of one of the names of a {@code lockAll}, where {@link #token()} has no answer. */
  long token(String name);

  /** Whether the hold is still good, by the local deadline. Once false, it stays false. */
  boolean isHeld();

  /**
   * Returns only if the hold is still good, by the local deadline.
   *
   * @throws LeaseLostException if it was lost
   * @throws IllegalStateException if it was closed
   */
  void ensureHeld();

  /**
   * Calls {@code listener} once if the hold is lost, also if that has already happened. It runs on
   * a callback thread, where it may block. Closing the lease is not a loss.
   */
  void onLost(Consumer<LossReason> listener);

  /**
   * Releases the lock. Returns once this hold can no longer make a try fail in any process, which
   * is usually before Redis has the release; if Redis is silent, returns within 2 s and keeps
   * trying. Ignores interrupts. A second call does nothing.
   *
   * @throws LeaseLostException if the lease was lost while held
   */
  @Override
  void close();

  /** Releases the lock without waiting for Redis. The future ends as {@link #close} would. */
  CompletableFuture<Void> closeAsync();
}
