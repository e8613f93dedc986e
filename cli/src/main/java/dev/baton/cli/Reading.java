package dev.baton.cli;

import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** One pass over the locks of a namespace. They are in order of age, the oldest hold first. */
record Reading(
    Instant at,
    Duration took,
    Duration recoveryLeft,
    List<String> waitingFor,
    List<LockInfo> locks,
    boolean truncated) {
  static Reading take(Inspector inspector, String pattern, int limit) {
    Instant at = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    long start = System.nanoTime();
    Duration recoveryLeft = inspector.recoveryLeft();
    List<String> waitingFor = recoveryLeft.isZero() ? List.of() : inspector.recoveryWaitsFor();
    List<LockInfo> found = inspector.locks(pattern, limit + 1);
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    List<LockInfo> locks =
        found.stream()
            .limit(limit)
            .sorted(Comparator.comparingLong(Reading::ageNanos).reversed())
            .toList();
    return new Reading(at, took, recoveryLeft, waitingFor, locks, found.size() > limit);
  }

  private static long ageNanos(LockInfo lock) {
    long oldest = -1;
    for (LockInfo.Holder holder : lock.holders()) {
      oldest = Math.max(oldest, holder.age().toNanos());
    }
    return oldest;
  }

  /** With only the locks that are {@code shown}. */
  Map<String, Object> json(List<LockInfo> shown) {
    return Json.object(
        "state",
        recoveryLeft.isZero() ? "ready" : "recovering",
        "recoveryLeftMillis",
        recoveryLeft.toMillis(),
        "recoveryWaitsFor",
        waitingFor,
        "readAt",
        at.toString(),
        "tookMillis",
        took.toMillis(),
        "total",
        locks.size(),
        "truncated",
        truncated,
        "locks",
        shown.stream().map(Json::of).toList());
  }

  /** How long to leave Redis alone afterwards, so that watching takes a fifth of it at most. */
  Duration rest(Duration atLeast) {
    return Collections.max(List.of(atLeast, took.multipliedBy(4)));
  }
}
