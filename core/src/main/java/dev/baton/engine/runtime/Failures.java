package dev.baton.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Passes a failure on to a caller. */
public final class Failures {
  private Failures() {}

  /** A new exception, on the caller's stack, that is "unavailable" if its cause is. */
  public static BatonException wrap(String message, Throwable cause) {
    return cause instanceof RedisUnavailableException
        ? new RedisUnavailableException(message, cause)
        : new BatonException(message, cause);
  }

  /** Only for a future that has failed, or was cancelled. */
  public static RuntimeException of(CompletableFuture<?> future) {
    Throwable failure = requireNonNull(future.handle((value, thrown) -> thrown).join());
    failure =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    return failure instanceof RuntimeException unchecked
        ? unchecked
        : new CompletionException(failure);
  }

  public static IllegalStateException closed() {
    return new IllegalStateException("this Baton is closed");
  }
}
