package dev.baton.engine.lock;

import dev.baton.engine.table.Demand;
import dev.baton.lock.Lease;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The reentrant holds of one thread, with how often it has entered each. */
final class ThreadHolds {
  private static final class Entry {
    final Lease lease;
    long count = 1;

    Entry(Lease lease) {
      this.lease = lease;
    }
  }

  private Map<String, Entry> entries = new HashMap<>();

  /** Counts one more entry and returns the lease, or null if the thread has none. */
  @Nullable Lease reenter(Demand demand) {
    Entry entry;
    synchronized (this) {
      entry = entries.get(demand.name);
    }
    if (entry == null) {
      return null;
    }
    entry.lease.ensureHeld();
    synchronized (this) {
      return entry.count++ > 0 ? entry.lease : null;
    }
  }

  synchronized Lease enter(Demand demand, Lease lease) {
    entries.put(demand.name, new Entry(lease));
    return lease;
  }

  /** Counts one entry less, and returns the lease if that was the last: it is to be closed. */
  @Nullable Lease exit(Demand demand) {
    Entry entry;
    synchronized (this) {
      entry = entries.get(demand.name);
      if (entry == null) {
        throw new IllegalMonitorStateException("this thread does not hold " + demand);
      }
      if (--entry.count == 0) {
        entries.remove(demand.name);
        entries = entries.isEmpty() ? new HashMap<>() : entries;
        return entry.lease;
      }
    }
    entry.lease.ensureHeld();
    return null;
  }

  synchronized List<Lease> leases() {
    return entries.values().stream().map(entry -> entry.lease).toList();
  }
}
