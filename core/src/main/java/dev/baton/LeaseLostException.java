package dev.baton;

import dev.baton.lock.LossReason;

/** A lease ended before its holder closed it, so the work under it may not have been exclusive. */
public final class LeaseLostException extends BatonException {
  private static final long serialVersionUID = 1;

  private final LossReason reason;

  public LeaseLostException(String message, LossReason reason) {
    super(message);
    this.reason = reason;
  }

  /** Why the lease ended. */
  public LossReason reason() {
    return reason;
  }
}
