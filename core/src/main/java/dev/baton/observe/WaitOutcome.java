package dev.baton.observe;

/** How a wait for a lock ended. */
public enum WaitOutcome {
  ACQUIRED,
  /** Others had the lock for the whole wait. */
  BUSY,
  /** The caller was interrupted or cancelled, or Redis did not serve it. */
  FAILED
}
