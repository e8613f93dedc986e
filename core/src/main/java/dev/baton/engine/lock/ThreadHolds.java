package dev.baton.engine.lock;

import dev.baton.engine.table.Demand.Kind;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The holds of one thread: for each lock, the lease of every entry, innermost last. Leaving
 * allocates nothing, so a full heap cannot keep a thread inside.
 */
final class ThreadHolds {
  record Key(Kind kind, String name, int permits) {}

  private Map<Key, List<Lease>> entries = new HashMap<>();

  synchronized @Nullable Lease find(Kind kind, String name) {
    List<Lease> leases = entries.get(new Key(kind, name, 0));
    return leases == null ? null : leases.get(leases.size() - 1);
  }

  boolean onlyReads(String name) {
    return find(Kind.READ, name) != null && find(Kind.WRITE, name) == null;
  }

  synchronized boolean has(Key key) {
    return entries.containsKey(key);
  }

  /** If it throws, it has not entered. */
  synchronized void enter(Key key, Lease lease) {
    entries = entries.isEmpty() ? new HashMap<>() : entries; // A map never shrinks.
    List<Lease> leases = entries.get(key);
    if (leases != null) {
      leases.add(lease);
      return;
    }
    try {
      entries.put(key, new ArrayList<>(List.of(lease)));
    } catch (Throwable e) {
      entries.remove(key);
      throw e;
    }
  }

  /**
   * Ends the innermost entry of {@code lease}, or of any if that is null. Returns the lease if that
   * was its last entry: it is to be closed.
   */
  @Nullable Lease exit(TableLock lock, @Nullable Lease lease) {
    Key key = lock.key;
    Lease left;
    synchronized (this) {
      List<Lease> leases = entries.getOrDefault(key, List.of());
      int at = lease == null ? leases.size() - 1 : leases.lastIndexOf(lease);
      if (at < 0) {
        throw new IllegalMonitorStateException("this thread does not hold " + lock);
      }
      left = leases.remove(at);
      if (leases.isEmpty()) {
        entries.remove(key);
      }
      if (!leases.contains(left)) {
        return left;
      }
    }
    left.ensureHeld();
    return null;
  }

  synchronized List<Lease> leases() {
    return entries.values().stream().flatMap(List::stream).distinct().toList();
  }
}
