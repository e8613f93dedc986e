package dev.baton.spring;

import dev.baton.lock.Lease;
import dev.baton.spring.advice.Running;

/** The lease of the innermost {@link WithLock} or {@link RunOnce} method on this thread. */
public final class CurrentLease {
  private CurrentLease() {}

  /**
   * In a method that returns before its work is done, call this first and pass the lease on.
   *
   * @throws IllegalStateException outside such a method
   */
  public static Lease get() {
    return Running.lease();
  }
}
