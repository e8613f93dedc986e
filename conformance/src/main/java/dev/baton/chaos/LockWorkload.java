package dev.baton.chaos;

import dev.baton.Baton;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plain, fair and try callers, on one hot name, two quiet ones and three that are held for long.
 */
final class LockWorkload implements Workload {
  private static final String HOT = "hot";
  private static final List<String> QUIET = List.of("quiet-1", "quiet-2");
  private static final List<String> LONG = List.of("long-1", "long-2", "long-3");
  private static final Duration WAIT = Plan.LEASE.multipliedBy(2);
  private static final int HOT_THREADS = 3;
  private static final int HOT_BURST = 64;

  /** The names that nobody holds for long, so that a pause in them is a fault's doing. */
  static final List<String> BRIEF = Stream.concat(Stream.of(HOT), QUIET.stream()).toList();

  private enum Style {
    PLAIN,
    FAIR,
    TRY;

    static Style any(Random random) {
      return values()[random.nextInt(values().length)];
    }

    /** Allocates nothing after the grant, so that a full heap cannot lose the lease here. */
    @Nullable Lease acquire(Baton baton, String name) throws InterruptedException {
      return switch (this) {
        case PLAIN -> baton.lock(name).acquire(WAIT);
        case FAIR -> baton.fairLock(name).tryAcquire(WAIT).orElse(null);
        case TRY -> baton.lock(name).tryAcquire().orElse(null);
      };
    }
  }

  @Override
  public void start(Worker worker) throws InterruptedException {
    Baton baton = worker.baton();
    Caller hot = new Caller(baton, HOT, new Holder(worker, HOT));
    for (int i = 0; i < HOT_THREADS; i++) {
      worker.repeat(HOT_BURST, random -> hot.take(Style.PLAIN, 0));
    }
    worker.repeat(1, random -> hot.take(Style.any(random), 0));
    for (String name : QUIET) {
      Caller quiet = new Caller(baton, name, new Holder(worker, name));
      worker.repeat(1, random -> quiet.take(Style.any(random), 0));
    }
    // Some of these outlast a lease, so that a fault finds a holder and has time to wrong it.
    for (String name : LONG) {
      Caller slow = new Caller(baton, name, new Holder(worker, name));
      worker.repeat(
          1,
          random -> slow.take(Style.any(random), random.nextLong(Plan.LEASE.toMillis() * 3 / 2)));
    }
  }

  private record Caller(Baton baton, String name, Holder holder) {
    void take(Style style, long millis) throws InterruptedException {
      try (Lease lease = style.acquire(baton, name)) {
        if (lease != null) {
          holder.hold(lease.token(), lease::isHeld, millis);
        }
      }
    }
  }

  @Override
  public String success() {
    return Holder.HOLDS;
  }

  @Override
  public List<String> subjects() {
    return Stream.of(List.of(HOT), QUIET, LONG).flatMap(List::stream).toList();
  }

  @Override
  public List<Invariant> invariants() {
    return List.of(LockInvariant.values());
  }
}
