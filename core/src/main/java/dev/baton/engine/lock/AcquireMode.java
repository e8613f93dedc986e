package dev.baton.engine.lock;

/**
 * How a blocking caller takes a lock.
 *
 * @param scoped whether the hold is the caller's thread's, and so reentrant, or else its handle's
 * @param throwsIfBusy whether "busy" is an exception
 */
public record AcquireMode(boolean scoped, boolean interruptible, boolean throwsIfBusy) {
  static final AcquireMode ACQUIRE = new AcquireMode(false, true, true);
  static final AcquireMode TRY = new AcquireMode(false, true, false);
  static final AcquireMode TRY_NOW = new AcquireMode(false, false, false);
  static final AcquireMode ENTER = new AcquireMode(true, true, true);
  static final AcquireMode LOCK = new AcquireMode(true, false, true);
  static final AcquireMode TRY_LOCK = new AcquireMode(true, true, false);
  static final AcquireMode TRY_LOCK_NOW = new AcquireMode(true, false, false);
}
