package dev.baton.limit;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Limits each key, such as a user, to one or more rates, which are charged all or nothing. This
 * object is a cheap, thread-safe description: nothing has to be created or closed.
 *
 * <p>A key is any text of 1 to 1,024 bytes in UTF-8. Asking for more permits than a rate's burst is
 * an {@link IllegalArgumentException}. If Redis does not answer in time, a call throws {@link
 * dev.baton.RedisUnavailableException} unless {@link LimitOptions} say otherwise.
 */
public interface RateLimiter {
  /** How many rates one limiter can have. */
  int MOST_RATES = 8;

  default Decision tryAcquire(String key) {
    return tryAcquire(key, 1);
  }

  /** Takes the permits if they are all there. Ignores interrupts. */
  Decision tryAcquire(String key, long permits);

  default CompletableFuture<Decision> tryAcquireAsync(String key) {
    return tryAcquireAsync(key, 1);
  }

  /** Like {@link #tryAcquire}. Unless it is complete at once, it completes on a callback thread. */
  CompletableFuture<Decision> tryAcquireAsync(String key, long permits);

  default Decision acquire(String key, Duration wait) throws InterruptedException {
    return acquire(key, 1, wait);
  }

  /**
   * Waits for the permits, in no particular order among waiters. Returns a refusal as soon as it is
   * plain that they cannot come within {@code wait}.
   */
  Decision acquire(String key, long permits, Duration wait) throws InterruptedException;

  /** Whether one permit could be taken now, and how many are left. Charges nothing. */
  Decision peek(String key);

  /** Gives back permits that were taken but not used. Never raises what is left above the burst. */
  void refund(String key, long permits);

  /** Forgets all that the key has used. */
  void reset(String key);
}
