package dev.baton;

/**
 * The wait could never end: its caller holds a lock that the holder of the wanted one is waiting
 * for. Only one waiter of the cycle gets this, so the others go on once it has let go.
 */
public final class DeadlockException extends LockTimeoutException {
  private static final long serialVersionUID = 1;

  public DeadlockException(String message) {
    super(message);
  }
}
