package dev.baton.chaos;

import dev.baton.Baton;
import dev.baton.cache.Codec;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Uses everything on names that never come again, so that whatever is kept for a name adds up. */
final class ChurnWorkload implements Workload {
  private static final String ROUNDS = "rounds on new names";
  private static final String SUBJECT = "new";
  private static final Duration WAIT = Plan.LEASE.multipliedBy(2);
  private static final Duration BRIEF = Duration.ofMillis(1);
  private static final Rate BUCKET = Rate.of(1, Plan.LEASE);
  private static final Rate WINDOW = Rate.slidingWindow(100, Plan.LEASE);

  @Override
  public void start(Worker worker) throws InterruptedException {
    Baton baton = worker.baton();
    Vitals.watch(worker);
    worker.repeat(
        4,
        random -> {
          String name = Long.toHexString(random.nextLong());
          long beganNanos = System.nanoTime();
          locks(baton, name);
          limits(baton, name);
          baton.cache(name, Codec.text(), Plan.LEASE).get(name, WAIT, key -> key.repeat(20));
          worker.journal().add(ROUNDS, SUBJECT, beganNanos, 0);
        });
  }

  private static void locks(Baton baton, String name) throws InterruptedException {
    try (Lease lease = baton.lock(name, LockOptions.defaults().maxHold(WAIT)).acquire(WAIT)) {
      lease.onLost(reason -> {});
      giveUp(baton.fairLock(name).acquireAsync(WAIT));
      baton.lock(name).tryAcquire(BRIEF).ifPresent(Lease::close);
    }
    baton.lockAll(List.of(name, name + "+")).run(WAIT, Lease::ensureHeld);
    baton.readWriteLock(name).read().run(WAIT, Lease::ensureHeld);
    baton.semaphore(name, 2).acquire(WAIT).close();
  }

  private static void giveUp(CompletableFuture<Lease> waiter) {
    if (!waiter.cancel(false)) {
      var unused = waiter.thenCompose(Lease::closeAsync);
    }
  }

  private static void limits(Baton baton, String name) {
    for (int i = 0; i < 3; i++) {
      baton.limiter(name, BUCKET).tryAcquire(name);
      baton.limiter("prepaid", LimitOptions.defaults().prepaid(10), WINDOW).tryAcquire(name);
    }
    var unused = baton.limiter("async", BUCKET, WINDOW).tryAcquireAsync(name);
  }

  @Override
  public String success() {
    return ROUNDS;
  }

  @Override
  public List<String> subjects() {
    return List.of(SUBJECT);
  }

  @Override
  public List<Invariant> invariants() {
    return List.of(Level::growth);
  }
}
