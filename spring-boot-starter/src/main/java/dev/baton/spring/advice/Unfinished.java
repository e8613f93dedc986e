package dev.baton.spring.advice;

import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/** Counts the annotated methods that hold or await a lock, so that shutdown can wait for them. */
public final class Unfinished {
  private final LongAdder begun = new LongAdder();
  private final LongAdder ended = new LongAdder();

  void begin() {
    begun.increment();
  }

  void end() {
    ended.increment();
  }

  public void await(Duration timeout) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    while (ended.sum() < begun.sum() && System.nanoTime() - deadlineNanos < 0) {
      Thread.sleep(10);
    }
  }
}
