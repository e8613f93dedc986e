package dev.baton.chaos;

import dev.baton.Baton;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Transfers, a leader and a job. Each is recorded as exclusive holds, so {@link LockInvariant}
 * shows that no two overlap and that tokens and terms rise.
 */
final class CoordinationWorkload implements Workload {
  static final String RUNS = "job runs";
  static final String RERUNS = "job reruns";

  private static final List<String> ACCOUNTS = List.of("account-1", "account-2", "account-3");

  @Override
  public void start(Worker worker) throws InterruptedException {
    Baton baton = worker.baton();
    transfer(worker, baton);
    lead(worker, baton);
    runJob(worker, baton);
  }

  private static void transfer(Worker worker, Baton baton) {
    Map<String, Holder> holders = new HashMap<>();
    ACCOUNTS.forEach(account -> holders.put(account, new Holder(worker, account)));
    worker.repeat(
        1,
        random -> {
          List<String> shuffled = new ArrayList<>(ACCOUNTS);
          Collections.shuffle(shuffled, random);
          List<String> pair = shuffled.subList(0, 2);
          try (Lease lease = baton.lockAll(pair).acquire(Plan.LEASE.multipliedBy(2))) {
            for (Map.Entry<String, Holder> account : holders.entrySet()) {
              if (pair.contains(account.getKey())) {
                account.getValue().hold(lease.token(account.getKey()), lease::isHeld, 10);
              }
            }
          }
        });
  }

  private static void lead(Worker worker, Baton baton) {
    AtomicLong currentTerm = new AtomicLong();
    Election election =
        baton.election(
            "leader",
            new Election.Listener() {
              @Override
              public void elected(long term) {
                currentTerm.set(term);
              }

              @Override
              public void deposed() {
                currentTerm.set(0);
              }
            });
    Holder leader = new Holder(worker, "leader");
    AtomicLong recordedTerm = new AtomicLong();
    worker.repeat(
        1,
        random -> {
          long term = currentTerm.get();
          if (term != 0) {
            // A step that ran out of memory may have left its term running.
            if (recordedTerm.getAndSet(term) != term) {
              leader.hold(
                  term,
                  () -> election.isLeader() && currentTerm.get() == term,
                  random.nextInt(300));
            }
            election.stepDown();
          }
        });
  }

  /** Each tick first asks again for the last time that this worker has had an answer for. */
  private static void runJob(Worker worker, Baton baton) {
    Holder job = new Holder(worker, "job");
    AtomicLong answered = new AtomicLong();
    worker.repeat(
        1,
        random -> {
          long last = answered.get();
          if (last != 0) {
            baton.runOnce(
                "job",
                Instant.ofEpochMilli(last),
                lease -> worker.journal().add(RERUNS, "job", System.nanoTime(), last));
          }
          long slot = System.currentTimeMillis() / 100 * 100;
          baton.runOnce(
              "job",
              Instant.ofEpochMilli(slot),
              lease -> {
                worker.journal().add(RUNS, "job", System.nanoTime(), slot);
                job.hold(lease.token(), lease::isHeld, random.nextInt(120));
              });
          answered.set(slot);
        });
  }

  @Override
  public String success() {
    return Holder.HOLDS;
  }

  @Override
  public List<String> subjects() {
    return List.of("account-1", "leader", "job");
  }

  @Override
  public List<Invariant> invariants() {
    return List.of(CoordinationWorkload::repeatedRuns);
  }

  /**
   * A time may run again only after a recovery that nobody who knew of its claim took part in. So
   * never within a lease, and never in a process that knew.
   */
  static List<String> repeatedRuns(History history) {
    List<String> violations = new ArrayList<>();
    history
        .bySubject(RERUNS)
        .values()
        .forEach(runs -> runs.forEach(run -> violations.add("ran again: " + run)));
    Map<Long, Event> bySlot = new HashMap<>();
    for (Event run : history.bySubject(RUNS).getOrDefault("job", List.of())) {
      Event first = bySlot.putIfAbsent(run.value(), run);
      if (first != null && run.fromNanos() - first.fromNanos() < Plan.LEASE.toNanos() / 2) {
        violations.add("ran twice: " + first + " and " + run);
      }
    }
    return violations;
  }
}
