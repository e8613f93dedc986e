package dev.baton.engine.command;

import dev.baton.engine.pipeline.Route;
import dev.baton.engine.runtime.Failures;
import dev.baton.engine.runtime.LinkedNodes;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * One operation that is sent in a batch, and again until Redis answers.
 *
 * <p>Its answer arrives on an I/O thread, so nothing that depends on it may block or run users'
 * code. It is not sent any more once that future is done, which cancelling also achieves.
 */
public class Command extends LinkedNodes.Node {
  public final CompletableFuture<ByteBuffer> answer = new CompletableFuture<>();

  /** A key, or a field of the lock table. */
  public final byte[] key;

  public final byte[] operation;

  protected Command(byte[] key, byte[] operation) {
    this.key = key;
    this.operation = operation;
  }

  /** The answer, or why there is none so far. {@code what} opens the message. */
  public final ByteBuffer result(Route route, String what) {
    if (!answer.isDone() || answer.isCancelled()) {
      throw route.unavailable(what);
    } else if (answer.isCompletedExceptionally()) {
      RuntimeException cause = Failures.of(answer);
      throw Failures.wrap(what + ": " + cause.getMessage(), cause);
    }
    return answer.join();
  }
}
