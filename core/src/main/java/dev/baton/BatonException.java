package dev.baton;

import org.jspecify.annotations.Nullable;

/**
 * A failure in Baton. This type itself means that waiting will not help: a wrong password, a
 * missing permission, foreign data under Baton's key, a limit reached, or a {@link Baton} that was
 * closed.
 */
public class BatonException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BatonException(String message) {
    super(message);
  }

  public BatonException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
