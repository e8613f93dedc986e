package dev.baton.limit;

import java.time.Duration;

/**
 * A limiter's answer.
 *
 * @param remaining the permits left afterwards, under the tightest rate
 * @param retryAfter when refused, how long until the same request could be allowed; otherwise zero
 * @param degraded whether Redis was unavailable, so that {@link LimitOptions} decided instead
 */
public record Decision(boolean allowed, long remaining, Duration retryAfter, boolean degraded) {}
