package dev.baton.engine.lock;

import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Demand.Kind;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The holds of one thread: for each lock, the lease of every entry, innermost last. */
final class ThreadHolds {
  private record Key(Kind kind, String name, int permits) {}

  private Map<Key, List<Lease>> entries = new HashMap<>();

  synchronized @Nullable Lease find(Kind kind, String name) {
    List<Lease> leases = entries.get(new Key(kind, name, 0));
    return leases == null ? null : leases.get(leases.size() - 1);
  }

  boolean onlyReads(String name) {
    return find(Kind.READ, name) != null && find(Kind.WRITE, name) == null;
  }

  /** Enters again and returns the lease, or null if this takes a new one. */
  @Nullable Lease reenter(Demand demand) {
    Lease lease = demand.kind == Kind.PERMITS ? null : find(demand.kind, demand.name);
    if (lease != null) {
      lease.ensureHeld();
      enter(demand, lease);
    }
    return lease;
  }

  synchronized void enter(Demand demand, Lease lease) {
    entries
        .computeIfAbsent(
            new Key(demand.kind, demand.name, demand.permits()), key -> new ArrayList<>(1))
        .add(lease);
  }

  /**
   * Ends the innermost entry of {@code lease}, or of any if that is null. Returns the lease if that
   * was its last entry: it is to be closed.
   */
  @Nullable Lease exit(Demand demand, @Nullable Lease lease) {
    Key key = new Key(demand.kind, demand.name, demand.permits());
    Lease left;
    synchronized (this) {
      List<Lease> leases = entries.getOrDefault(key, List.of());
      int at = lease == null ? leases.size() - 1 : leases.lastIndexOf(lease);
      if (at < 0) {
        throw new IllegalMonitorStateException("this thread does not hold " + demand);
      }
      left = leases.remove(at);
      if (leases.isEmpty()) {
        entries.remove(key);
        entries = entries.isEmpty() ? new HashMap<>() : entries;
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
