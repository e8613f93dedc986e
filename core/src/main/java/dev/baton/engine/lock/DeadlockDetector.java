package dev.baton.engine.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.state.Hold.State;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockStore;
import dev.baton.engine.store.Refusal;
import dev.baton.internal.Messages;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/*
 * Ends waits that could never end. A caller who holds a lock and has waited 100 ms for another is
 * reported to the store, which answers with all processes' reports. Each process ends only its own.
 *
 * I1. Reports differ in age, so a cycle among them may never have existed. It counts only once each
 *     of its waits has been reported twice more. The second of those was made after the cycle was
 *     first seen, so all of them were waiting at that moment.
 * I2. All processes rank a cycle's waits alike, so exactly one gives way.
 */
final class DeadlockDetector {
  private static final long ROUND_NANOS = MILLISECONDS.toNanos(50);
  private static final int MAX_REPORT_BYTES = 32 * 1024;
  private static final int MAX_NAMED = 8;

  private final class Watched {
    final long number = watchedSoFar.incrementAndGet();
    final long sinceNanos = scheduler.now();
    final HoldLease lease;
    final Holdings holdings;
    final boolean onlyTries;
    long rank;

    /** For each wait of its deadlock, the round in which that was first seen. */
    Map<String, Long> suspected = Map.of();

    Watched(HoldLease lease, Holdings holdings, boolean onlyTries) {
      this.lease = lease;
      this.holdings = holdings;
      this.onlyTries = onlyTries;
    }
  }

  private final LockStore store;
  private final String label;
  private final Scheduler scheduler;
  private final String process = UUID.randomUUID().toString();
  private final AtomicLong watchedSoFar = new AtomicLong();
  private final Queue<Watched> watched = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean busy = new AtomicBoolean();

  // Only one round runs at a time.
  private volatile boolean hasReport;
  private volatile long nextRoundNanos;
  private Set<String> wantedByAnyone = Set.of();
  private long round;

  DeadlockDetector(LockStore store, String label, Scheduler scheduler) {
    this.store = store;
    this.label = label;
    this.scheduler = scheduler;
    this.nextRoundNanos = scheduler.now();
    scheduler.every(ROUND_NANOS, this::tick);
  }

  /** A caller that {@code onlyTries} expects to be refused, so it gives way before any other. */
  void watch(HoldLease lease, Holdings holdings, boolean onlyTries) {
    watched.add(new Watched(lease, holdings, onlyTries));
  }

  private void tick() {
    watched.removeIf(each -> each.lease.hold.state() != State.WAITING);
    Watched oldest = watched.peek();
    boolean due = hasReport || (oldest != null && isDue(oldest));
    if (due && !busy.get() && scheduler.now() - nextRoundNanos >= 0) {
      scheduler.internal(this::runRound);
    }
  }

  private boolean isDue(Watched wait) {
    return scheduler.now() - wait.sinceNanos > 2 * ROUND_NANOS
        && wait.lease.hold.state() == State.WAITING;
  }

  private void runRound() {
    if (busy.compareAndSet(false, true)) {
      try {
        exchangeReports();
      } catch (BatonException | IllegalStateException noStore) {
        hasReport = false; // It expires, and the waits end by themselves.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        busy.set(false);
      }
    }
  }

  private void exchangeReports() throws IOException {
    round++;
    Map<String, Watched> own = new HashMap<>();
    ByteArrayOutputStream report = new ByteArrayOutputStream();
    boolean blocksOthers = false;
    for (Watched each : watched) {
      if (isDue(each) && report.size() < MAX_REPORT_BYTES) {
        WaitGraph.Wait wait = describe(each);
        wait.write(new DataOutputStream(report));
        own.put(wait.id(), each);
        blocksOthers |= !wait.held().isEmpty();
      }
    }
    nextRoundNanos = scheduler.now() + (blocksOthers ? 0 : 3 * ROUND_NANOS);
    hasReport = !own.isEmpty();
    Map<String, WaitGraph.Wait> all = new HashMap<>();
    byte[] reports = store.exchangeWaits(report.toByteArray());
    for (var in = new DataInputStream(new ByteArrayInputStream(reports)); in.available() > 0; ) {
      WaitGraph.Wait wait = WaitGraph.Wait.read(in);
      all.put(wait.id(), wait);
    }
    Set<String> before = wantedByAnyone;
    wantedByAnyone = all.values().stream().map(WaitGraph.Wait::wanted).collect(Collectors.toSet());
    nextRoundNanos = before.containsAll(wantedByAnyone) ? nextRoundNanos : scheduler.now();
    WaitGraph graph = new WaitGraph(all.values());
    own.forEach(
        (id, each) ->
            judge(each, all.containsKey(id) ? graph.deadlockEndedBy(all.get(id)) : List.of()));
  }

  private WaitGraph.Wait describe(Watched wait) {
    if (wait.rank == 0) { // The youngest has done the least, as far as clocks agree.
      long sinceMillis =
          System.currentTimeMillis() - (scheduler.now() - wait.sinceNanos) / 1_000_000;
      wait.rank = sinceMillis + (wait.onlyTries ? Long.MAX_VALUE / 2 : 0);
    }
    Map<String, Long> held = new HashMap<>();
    wantedByAnyone.forEach(lock -> held.put(lock, wait.holdings.weightOf(lock)));
    held.values().removeIf(weight -> weight == 0);
    LockSpec spec = wait.lease.hold.spec;
    String description = Messages.plain(label) + " waits for " + spec;
    return new WaitGraph.Wait(
        process + wait.number,
        round,
        wait.rank,
        description,
        spec.id(),
        spec.capacity(),
        spec.weight(),
        held);
  }

  private static void judge(Watched wait, List<WaitGraph.Wait> deadlock) {
    Map<String, Long> seen =
        deadlock.stream().collect(Collectors.toMap(WaitGraph.Wait::id, WaitGraph.Wait::round));
    if (seen.isEmpty() || !wait.suspected.keySet().equals(seen.keySet())) {
      wait.suspected = seen;
    } else if (deadlock.stream()
        .allMatch(each -> each.round() >= wait.suspected.getOrDefault(each.id(), 0L) + 2)) {
      Set<String> wanted =
          deadlock.stream().map(WaitGraph.Wait::wanted).collect(Collectors.toSet());
      String cycle =
          deadlock.stream()
              .limit(MAX_NAMED)
              .map(each -> each.description() + " and holds " + namesOf(each, wanted))
              .collect(Collectors.joining("; "));
      wait.lease.shard.refuse(wait.lease.hold, new Refusal.Deadlock(cycle));
    }
  }

  private static String namesOf(WaitGraph.Wait wait, Set<String> wanted) {
    return wait.held().keySet().stream()
        .filter(wanted::contains)
        .map(lock -> Messages.quoted(LockSpec.nameOf(lock)))
        .collect(Collectors.joining(", "));
  }
}
