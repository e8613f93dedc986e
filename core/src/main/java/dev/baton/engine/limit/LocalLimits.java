package dev.baton.engine.limit;

import java.util.List;

/** What this process knows about the callers of all its limiters. */
final class LocalLimits {
  final ExpiringMap<CachedRefusal> refusals = new ExpiringMap<>();
  final ExpiringMap<PrepaidPermits> prepaid = new ExpiringMap<>();
  final ExpiringMap<LocalShare> shares = new ExpiringMap<>();

  void forget(Caller caller) {
    List.of(refusals, prepaid, shares).forEach(map -> map.remove(caller));
  }

  void sweep(long now) {
    List.of(refusals, prepaid, shares).forEach(map -> map.sweep(now));
  }
}
