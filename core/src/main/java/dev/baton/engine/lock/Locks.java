package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Events;
import dev.baton.engine.Inputs;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Forwarder;
import dev.baton.engine.lane.Router;
import dev.baton.engine.table.Demand;
import dev.baton.engine.table.Demand.Kind;
import dev.baton.engine.table.Shards;
import dev.baton.lock.Bridge;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.DistributedSemaphore;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.lock.Transactions;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The locks of one Baton, and what they share. */
public final class Locks {
  private static final int MOST_NAMES = 10_000;

  final Shards shards;
  final Timing timing;
  final Threads threads;
  final Forwarder oldKeys;
  volatile @Nullable Keeper keeper;
  final @Nullable Events events;

  private final @Nullable Bridge defaultBridge;

  // Not a ThreadLocal, since the holds of a thread have to be found after it has died.
  private final Map<Thread, ThreadHolds> holdsByThread = new ConcurrentHashMap<>();

  public Locks(
      Shards shards,
      Router router,
      Timing timing,
      Threads threads,
      @Nullable Bridge defaultBridge,
      @Nullable Events events) {
    this.events = events;
    this.shards = shards;
    this.timing = timing;
    this.threads = threads;
    this.oldKeys = new Forwarder(router, OldKey.SCRIPT, timing, threads);
    this.defaultBridge = defaultBridge;
    threads.every(timing.pollNanos(), this::freeHoldsOfDeadThreads);
  }

  public DistributedLock exclusive(String name, boolean fair, LockOptions options) {
    long maxHoldNanos =
        requireNonNull(options, "options must not be null")
            .maxHold()
            .map(limit -> Inputs.nanos("maxHold", limit))
            .orElse(0L);
    Demand demand = Demand.exclusive(name, fair, maxHoldNanos);
    return new TableLock(this, demand, options.bridge().orElse(defaultBridge));
  }

  public DistributedLock of(Demand demand) {
    return new TableLock(this, demand);
  }

  public DistributedLock all(Collection<String> names) {
    Inputs.within(
        "the number of names",
        requireNonNull(names, "names must not be null").size(),
        0,
        MOST_NAMES);
    Map<String, TableLock> sorted = new TreeMap<>();
    for (String name : names) {
      TableLock lock = new TableLock(this, Demand.exclusive(name, false, 0), defaultBridge);
      sorted.put(name, lock);
    }
    return new AllLocks(this, List.copyOf(sorted.values()));
  }

  public DistributedReadWriteLock readWrite(String name) {
    return new TableReadWriteLock(
        new TableLock(this, Demand.of(Kind.READ, name)),
        new TableLock(this, Demand.of(Kind.WRITE, name)));
  }

  public DistributedSemaphore semaphore(String name, int permits) {
    return new TableSemaphore(this, name, permits);
  }

  public Election election(String name, Election.Listener listener) {
    Campaign campaign = new Campaign(new TableLock(this, Demand.of(Kind.LEADER, name)), listener);
    campaign.start();
    return campaign;
  }

  public Optional<Election.Leader> leader(String name) {
    return Campaign.leader(new TableLock(this, Demand.of(Kind.LEADER, name)));
  }

  public synchronized void respect(Transactions transactions) {
    keeper = keeper == null ? new Keeper(transactions) : keeper;
  }

  public void ensureLeasesOfThisThread() {
    Keeper keeper = this.keeper;
    if (keeper != null) {
      keeper.ensureHeld();
    }
  }

  public void awaitScopedHolds(long nanos) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + nanos;
    ThreadHolds mine = holdsOfThisThread();
    while (holdsByThread.values().stream()
            .anyMatch(holds -> holds != mine && !holds.leases().isEmpty())
        && System.nanoTime() - deadlineNanos < 0) {
      Thread.sleep(10);
    }
  }

  ThreadHolds holdsOfThisThread() {
    return holdsByThread.computeIfAbsent(Thread.currentThread(), thread -> new ThreadHolds());
  }

  private void freeHoldsOfDeadThreads() {
    holdsByThread.forEach(
        (thread, holds) -> {
          if (!thread.isAlive()) {
            holds.leases().forEach(lease -> threads.internal(() -> free(thread, lease)));
            holdsByThread.remove(thread);
          }
        });
  }

  private void free(Thread dead, Lease lease) {
    String warning = "Thread " + dead.getName() + " died with its " + lease;
    Leases.abandon(lease);
    threads.callback(() -> Threads.logSafely(Level.WARNING, warning, null));
  }
}
