package dev.baton.engine.runtime;

import dev.baton.BatonException;

/** Baton could not be safe on this Redis, so connecting again is of no use. */
public final class UnsafeServerException extends BatonException {
  private static final long serialVersionUID = 1;

  public UnsafeServerException(String message) {
    super(message);
  }

  /** Users cannot name this type. */
  BatonException forUsers() {
    return new BatonException(String.valueOf(getMessage()));
  }
}
