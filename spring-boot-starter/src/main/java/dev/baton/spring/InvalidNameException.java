package dev.baton.spring;

import org.jspecify.annotations.Nullable;

/** An argument cannot be part of a lock's name or a limit's key. A web request gets a 400. */
public final class InvalidNameException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public InvalidNameException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
