package dev.baton.chaos;

import dev.baton.Baton;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Readers, writers and permit holders. Each hold has a weight, and each name a capacity. */
final class SharedLockWorkload implements Workload {
  static final String HOLDS = "shared holds";

  private static final int ALL_READERS = 1000;
  private static final int PERMITS = 3;
  private static final Map<String, Integer> CAPACITY =
      Map.of("read-write", ALL_READERS, "semaphore", PERMITS);

  @Override
  public void start(Worker worker) throws InterruptedException {
    Baton baton = worker.baton();
    DistributedReadWriteLock lock = baton.readWriteLock("read-write");
    Holder reader = new Holder(worker, "read-write");
    worker.repeat(
        1,
        random -> {
          boolean writes = random.nextInt(3) == 0;
          hold(writes ? lock.write() : lock.read(), reader, writes ? ALL_READERS : 1, random);
        });
    Holder user = new Holder(worker, "semaphore");
    worker.repeat(
        1,
        random -> {
          int count = 1 + random.nextInt(2);
          hold(baton.semaphore("semaphore", PERMITS).permits(count), user, count, random);
        });
  }

  private static void hold(DistributedLock lock, Holder holder, int weight, Random random)
      throws InterruptedException {
    try (Lease lease = lock.acquire(Plan.LEASE.multipliedBy(2))) {
      holder.share(weight, lease::isHeld, random.nextInt(150));
    }
  }

  @Override
  public String success() {
    return HOLDS;
  }

  @Override
  public List<String> subjects() {
    return List.copyOf(CAPACITY.keySet());
  }

  @Override
  public List<Invariant> invariants() {
    return List.of(SharedLockWorkload::overloads);
  }

  static List<String> overloads(History history) {
    List<String> violations = new ArrayList<>();
    history
        .bySubject(HOLDS)
        .forEach(
            (name, holds) -> {
              List<Event> inside = new ArrayList<>();
              for (Event hold : holds) {
                inside.removeIf(earlier -> earlier.untilNanos() <= hold.fromNanos());
                inside.add(hold);
                if (inside.stream().mapToLong(Event::value).sum()
                    > CAPACITY.getOrDefault(name, 0)) {
                  violations.add("over capacity: " + inside);
                }
              }
            });
    return violations;
  }
}
