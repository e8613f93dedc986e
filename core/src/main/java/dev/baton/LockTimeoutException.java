package dev.baton;

/** The wait ran out while someone else had the lock. The message says who, and since when. */
public class LockTimeoutException extends BatonException {
  private static final long serialVersionUID = 1;

  public LockTimeoutException(String message) {
    super(message);
  }
}
