package dev.baton.engine.lock;

/**
 * How a blocking caller takes a lock.
 *
 * @param bound whether the hold is the thread's, and so reentrant
 * @param insists whether "busy" is an exception
 */
record Manner(boolean bound, boolean interruptible, boolean insists) {
  static final Manner ACQUIRE = new Manner(false, true, true);
  static final Manner TRY = new Manner(false, true, false);
  static final Manner TRY_NOW = new Manner(false, false, false);
  static final Manner ENTER = new Manner(true, true, true);
  static final Manner LOCK = new Manner(true, false, true);
  static final Manner TRY_LOCK = new Manner(true, true, false);
  static final Manner TRY_LOCK_NOW = new Manner(true, false, false);
}
