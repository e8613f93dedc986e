package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Inputs;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Shards;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The locks of one Baton, and what they share. */
public final class Locks {
  final Shards shards;
  final Timing timing;
  final Threads threads;

  // Not a ThreadLocal, since the holds of a thread have to be found after it has died.
  private final Map<Thread, ThreadHolds> holdsByThread = new ConcurrentHashMap<>();

  public Locks(Shards shards, Timing timing, Threads threads) {
    this.shards = shards;
    this.timing = timing;
    this.threads = threads;
    threads.every(timing.pollNanos(), this::freeHoldsOfDeadThreads);
  }

  public DistributedLock exclusive(String name, boolean fair, LockOptions options) {
    long maxHoldNanos =
        requireNonNull(options, "options must not be null")
            .maxHold()
            .map(limit -> Inputs.nanos("maxHold", limit))
            .orElse(0L);
    return of(Demand.exclusive(name, fair, maxHoldNanos));
  }

  public DistributedLock of(Demand demand) {
    return new TableLock(this, demand);
  }

  ThreadHolds holdsOfThisThread() {
    return holdsByThread.computeIfAbsent(Thread.currentThread(), thread -> new ThreadHolds());
  }

  private void freeHoldsOfDeadThreads() {
    holdsByThread.forEach(
        (thread, holds) -> {
          if (!thread.isAlive()) {
            holdsByThread.remove(thread);
            holds.leases().forEach(lease -> threads.callback(() -> free(thread, lease)));
          }
        });
  }

  private static void free(Thread dead, Lease lease) {
    Threads.LOG.log(Level.WARNING, "Thread " + dead.getName() + " died with its " + lease);
    var unused = lease.closeAsync();
  }
}
