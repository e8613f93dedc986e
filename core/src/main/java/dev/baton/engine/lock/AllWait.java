package dev.baton.engine.lock;

import dev.baton.LockTimeoutException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Futures;
import dev.baton.engine.PoolFuture;
import dev.baton.engine.Timing;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/*
 * A wait for several locks, in sorted order and in few round trips.
 *
 * It waits for one name. Then it tries a window of the following names at once, with no wait, and
 * doubles the window while all succeed. At the first that does not, it keeps those before, gives
 * back those after, and waits for that name.
 *
 * I1. It never waits for a name while it holds a later one, so nobody deadlocks.
 * I2. Listeners hear of a try only if it is kept, or is the one that ends the whole wait.
 * I3. One thread at a time works on it: a blocked caller, or the steps of a future.
 */
final class AllWait extends SteppedWait {
  private static final int FIRST_WINDOW = 16;

  /** Keeps a window well inside one call's patience, and inside the limit on waiting calls. */
  private static final int MAX_WINDOW = 1024;

  /** Each try ends by itself before this. It is for a clock or a stage that has failed. */
  private static final long WINDOW_NANOS = Timing.PATIENCE_NANOS * 6 / 5;

  private final class Request {
    final TableLock lock;
    final PoolFuture<Lease> future = locks.threads.internalFuture();
    @Nullable TimedWait unreported;
    Runnable discard = () -> {};

    Request(TableLock lock) {
      this.lock = lock;
      this.unreported = locks.events == null ? null : new TimedWait(locks.events, lock.demand);
    }

    void report() {
      if (unreported != null) {
        unreported.watch(future, isFirstStep());
        unreported = null;
      }
    }
  }

  private final List<TableLock> wanted;
  private final List<Lease> taken;
  private final AllLeases all;
  private final List<Request> requests = new ArrayList<>();

  /** How many names to ask for next. One is waited for; several are only tried. */
  private int window = 1;

  private @Nullable Request refused;

  AllWait(Locks locks, List<TableLock> sorted, long waitNanos, PoolFuture<Lease> result) {
    super(locks, waitNanos, result);
    List<String> names = sorted.stream().map(lock -> lock.demand.name).toList();
    this.wanted = sorted;
    this.taken = new ArrayList<>(sorted.size());
    this.all = new AllLeases(locks.threads, names, taken);
  }

  /** Blocks until the wait has ended, and leaves the result unused. See {@link Styles#take}. */
  @Nullable List<Lease> block(Manner manner) {
    try {
      try {
        if (takeAll(manner)) {
          return taken;
        }
      } catch (RuntimeException e) {
        Futures.endsBy(Leases.giveBack(all), System.nanoTime() + nanosToGiveBack(e));
        throw e;
      }
      Futures.endsBy(Leases.giveBack(all), System.nanoTime() + nanosToGiveBack(null));
      return null;
    } catch (Throwable e) {
      discardHolds();
      throw e;
    }
  }

  private boolean takeAll(Manner manner) {
    while (taken.size() < wanted.size()) {
      if (manner.interruptible() && Thread.currentThread().isInterrupted()) {
        return false;
      } else if (window == 1) {
        Lease lease = wanted.get(taken.size()).block(leftNanos(), manner, null);
        if (lease == null) {
          return false;
        }
        taken.add(lease);
        widen();
      } else {
        Futures.endsBy(ask(), System.nanoTime() + WINDOW_NANOS);
        Futures.endsBy(keepPrefix(), System.nanoTime() + nanosToGiveBack(null));
        RuntimeException failure = finalFailure();
        if (failure instanceof LockTimeoutException && !manner.insists()) {
          return false;
        } else if (failure != null) {
          failure.fillInStackTrace(); // It was made on another thread.
          throw failure;
        }
      }
    }
    return true;
  }

  @Override
  void firstStep() {
    step();
  }

  private void step() {
    RuntimeException failure = finalFailure();
    if (failure != null || result.isDone()) {
      Runnable end = failure == null ? () -> {} : () -> fail(failure);
      await(Leases.giveBack(all), nanosToGiveBack(failure), end);
    } else if (taken.size() < wanted.size()) {
      await(ask(), window == 1 ? Wait.ENDLESS_NANOS : WINDOW_NANOS, this::answered);
    } else if (all.isHeld()) {
      grant(all);
    } else {
      failAsLost();
    }
  }

  private void answered() {
    CompletableFuture<?> givenBack = keepPrefix();
    if (givenBack.isDone()) {
      step();
    } else {
      await(givenBack, nanosToGiveBack(null), this::step);
    }
  }

  private void failAsLost() {
    try {
      all.ensureHeld();
    } catch (RuntimeException lost) {
      await(Leases.giveBack(all), nanosToGiveBack(lost), () -> fail(lost));
    }
  }

  /** Asks for the next window. The future ends once each name has its answer. */
  private CompletableFuture<?> ask() {
    requests.clear();
    for (TableLock lock : wanted.subList(taken.size(), taken.size() + window)) {
      Request request = new Request(lock);
      requests.add(request);
      request.discard = lock.start(window == 1 ? leftNanos() : 0, request.future);
    }
    if (window == 1) {
      requests.get(0).report();
      return requests.get(0).future;
    }
    return CompletableFuture.allOf(
        requests.stream().map(request -> request.future).toArray(CompletableFuture<?>[]::new));
  }

  /** Keeps the locks before the first refusal. The future ends once the rest are given back. */
  private CompletableFuture<?> keepPrefix() {
    List<CompletableFuture<?>> givenBack = new ArrayList<>();
    for (Request request : requests) {
      request.future.cancel(false);
      if (request.future.isCompletedExceptionally()) {
        refused = refused == null ? request : refused;
      } else if (refused == null) {
        taken.add(request.future.join());
        request.report();
      } else {
        TableLease lease = (TableLease) request.future.join();
        lease.unreported = true;
        givenBack.add(Leases.giveBack(lease));
      }
    }
    if (refused == null) {
      widen();
    }
    return CompletableFuture.allOf(givenBack.toArray(CompletableFuture<?>[]::new));
  }

  private void widen() {
    int wide = Math.min(Math.max(FIRST_WINDOW, 2 * window), MAX_WINDOW);
    window = Math.min(wide, wanted.size() - taken.size());
  }

  /** Why the wait is over, if it is. A refused try is followed by a wait while there is time. */
  private @Nullable RuntimeException finalFailure() {
    Request request = refused;
    refused = null;
    if (request == null) {
      return null;
    } else if (window > 1 && leftNanos() > 0) {
      window = 1;
      return null;
    }
    request.report();
    return request.future.isCancelled()
        ? locks.shards.of(request.lock.demand.name).route.unavailable("waited for " + request.lock)
        : failureOf(request.future);
  }

  /** A Redis that has not answered would not confirm a release either. */
  private long nanosToGiveBack(@Nullable RuntimeException failure) {
    return failure instanceof RedisUnavailableException
        ? 0
        : Math.max(LEAST_PATIENCE_NANOS, Math.min(patienceNanos(), Timing.PATIENCE_NANOS));
  }

  @Override
  void discardHolds() {
    for (int i = 0; i < requests.size(); i++) {
      requests.get(i).discard.run();
    }
    Leases.discard(taken);
  }
}
