package dev.baton.bench.lock;

import dev.baton.bench.harness.Tally;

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

  /** Frees a lock. */
  @FunctionalInterface
  interface Release {
    void run() throws Exception;
  }

  /** A named lock. It is looked up before the round, so only taking and freeing it are timed. */
  @FunctionalInterface
  interface Mutex {
    Release acquire() throws Exception;

    default void time(Runnable inside, Tally tally) throws Exception {
      long startNanos = System.nanoTime();
      Release release = acquire();
      try {
        tally.waitedSince(startNanos);
        inside.run();
      } finally {
        release.run();
      }
      tally.count(1);
    }
  }
}
