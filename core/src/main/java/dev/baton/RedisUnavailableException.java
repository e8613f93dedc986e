package dev.baton;

import org.jspecify.annotations.Nullable;

/** Redis could not give an answer in time. Baton reconnects by itself, so a later call may work. */
public final class RedisUnavailableException extends BatonException {
  private static final long serialVersionUID = 1;

  public RedisUnavailableException(String message) {
    super(message);
  }

  public RedisUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
