package dev.baton.conformance;

import java.time.Duration;

/** For the time limits that Baton promises. */
public final class Stopwatch {
  private final long beganNanos = System.nanoTime();

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - beganNanos);
  }
}
