package dev.baton.bench.lock;

/** One connected instance of a lock library, as one application process would have. */
@FunctionalInterface
interface LockClient {
  /** Returns one thread's way to the named locks. */
  Caller newCaller();

  /** The locks as one thread sees them. */
  @FunctionalInterface
  interface Caller {
    Mutex mutex(String name);
  }

  /** A named lock. It is looked up before the round, so only taking and freeing it are timed. */
  @FunctionalInterface
  interface Mutex {
    /** Waits for the lock, and returns what frees it. */
    Runnable acquire() throws InterruptedException;
  }
}
