package dev.baton.spring;

import dev.baton.BatonException;
import dev.baton.internal.Messages;
import java.time.Duration;

/** A {@link RateLimited} method was refused, and did not run. */
public final class RateLimitedException extends BatonException {
  private static final long serialVersionUID = 1;

  private final Duration retryAfter;

  public RateLimitedException(String limiter, Duration retryAfter) {
    super(
        "limiter "
            + Messages.quoted(limiter)
            + " has no permit for another "
            + Messages.duration(retryAfter));
    this.retryAfter = retryAfter;
  }

  public Duration retryAfter() {
    return retryAfter;
  }
}
