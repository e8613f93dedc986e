package dev.baton.chaos;

import java.util.concurrent.atomic.AtomicLong;

/** Recognises and counts a worker's failures from a full heap, without needing any memory. */
final class OutOfMemoryErrors {
  static final String IN_CALLERS = "OutOfMemoryErrors";
  static final String UNCAUGHT = "threads out of memory";
  private static final int MAX_CAUSES = 20;

  private final AtomicLong inCallers = new AtomicLong();
  private final AtomicLong uncaught = new AtomicLong();

  OutOfMemoryErrors() {
    // The first call loads classes, which takes memory.
    countIfOutOfMemory(new IllegalStateException(new OutOfMemoryError()), new AtomicLong());
  }

  /** Whether a caller's failure came from a full heap. */
  boolean explainsCaught(Throwable failure) {
    return countIfOutOfMemory(failure, inCallers);
  }

  /** Whether the failure that ended a library's thread came from a full heap. */
  boolean explainsUncaught(Throwable failure) {
    return countIfOutOfMemory(failure, uncaught);
  }

  /** Moves the counts to the journal, once there is memory for it. */
  void record(Journal journal) {
    journal.add(IN_CALLERS, "heap", System.nanoTime(), 0, inCallers.getAndSet(0));
    journal.add(UNCAUGHT, "heap", System.nanoTime(), 0, uncaught.getAndSet(0));
  }

  private static boolean countIfOutOfMemory(Throwable failure, AtomicLong count) {
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        count.incrementAndGet();
        return true;
      }
    }
    return false;
  }
}
