package dev.baton.observe;

import java.time.Duration;
import java.util.List;

/**
 * A lock in use. {@code waiting} counts places in Redis's queue; threads that share a turn have
 * one.
 */
public record LockInfo(LockKind kind, String name, List<Holder> holders, int waiting) {
  /** One grant by Redis. Threads that share the turn have tokens from this one upwards. */
  public record Holder(String label, Duration age, long token) {}
}
