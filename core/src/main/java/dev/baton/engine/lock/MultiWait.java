package dev.baton.engine.lock;

import dev.baton.LeaseLostException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.runtime.EventPublisher;
import dev.baton.engine.runtime.Failures;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.lock.LossReason;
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
 * I3. One thread at a time works on it.
 */
final class MultiWait extends SteppedWait {
  private static final int FIRST_WINDOW = 16;

  /** Keeps a window well inside one call's grace, and inside the limit on waiting calls. */
  private static final int MAX_WINDOW = 1024;

  /** Each try ends by itself before this. It is for a timer or a stage that has failed. */
  private static final long WINDOW_NANOS = Timing.GRACE_NANOS * 6 / 5;

  /** A maxHold that is too short to take all the locks in would start it over for ever. */
  private static final int MAX_RESTARTS = 8;

  private final class Attempt {
    final TimedWait wait;
    CompletableFuture<ManagedLease> lease = new CompletableFuture<>();

    Attempt(LockSpec spec, long nanos) {
      wait =
          new TimedWait(
              waits.newWait(spec, nanos, holdingsSoFar()),
              spec,
              scheduler,
              events,
              scheduler.now());
    }
  }

  private final List<LockSpec> wanted;
  private final LockWait.Factory<?> waits;
  private final @Nullable Holdings holdings;
  private final EventPublisher events;
  private final List<Attempt> attempts = new ArrayList<>();
  private final MultiLease taken;

  /** How many names to ask for next. One is waited for; several are only tried. */
  private int window = 1;

  private int restarts;
  private @Nullable Attempt refused;

  /** {@code waits} tells the listeners nothing. */
  MultiWait(
      List<LockSpec> sorted,
      long waitNanos,
      @Nullable Holdings holdings,
      LockWait.Factory<?> waits,
      Scheduler scheduler,
      EventPublisher events) {
    super(scheduler, waitNanos);
    this.wanted = sorted;
    this.waits = waits;
    this.holdings = holdings;
    this.events = events;
    this.taken = new MultiLease(scheduler, sorted);
  }

  /** The caller's other locks, and those taken here. */
  private @Nullable Holdings holdingsSoFar() {
    List<LockSpec> prefix = wanted.subList(0, taken.leases.size());
    Holdings others = holdings;
    if (prefix.isEmpty()) {
      return others;
    }
    return lock -> {
      int at = MultiLease.indexOf(prefix, LockSpec.nameOf(lock));
      boolean isTaken = at >= 0 && prefix.get(at).id().equals(lock);
      return isTaken ? 1 : others == null ? 0 : others.weightOf(lock);
    };
  }

  @Override
  protected void firstStep() {
    step();
  }

  private void step() {
    RuntimeException failure = finalFailure();
    if (failure != null && taken.leases.isEmpty()) {
      fail(failure);
    } else if (failure != null || isWithdrawn()) {
      giveUp(taken, nanosToGiveBack(failure), failure);
    } else if (taken.leases.size() < wanted.size()) {
      await(ask(), window == 1 ? QueueWait.ENDLESS_NANOS : WINDOW_NANOS, this::keepPrefix);
    } else {
      try {
        taken.ensureHeld();
        grant(taken);
      } catch (LeaseLostException lost) {
        startOver(lost);
      }
    }
  }

  /** An earlier lock has ended during the wait for a later one. */
  private void startOver(LeaseLostException lost) {
    if (leftNanos() == 0 || ++restarts > MAX_RESTARTS || lost.reason() == LossReason.CLOSED) {
      giveUp(taken, nanosToGiveBack(lost), lost);
    } else {
      CompletableFuture<?> givenBack = taken.giveBack();
      taken.leases.clear();
      window = 1;
      await(givenBack, nanosToGiveBack(lost), this::step);
    }
  }

  /** Asks for the next window. The future ends once each name has its answer. */
  private CompletableFuture<?> ask() {
    attempts.clear();
    int from = taken.leases.size();
    for (LockSpec spec : wanted.subList(from, from + window)) {
      Attempt attempt = new Attempt(spec, window == 1 ? leftNanos() : 0);
      attempts.add(attempt);
      if (window == 1) {
        attempt.lease = run(attempt.wait.inner());
        return attempt.lease;
      }
      PoolFuture<ManagedLease> lease = scheduler.internalFuture();
      attempt.lease = lease;
      attempt.wait.inner().start(lease);
    }
    return CompletableFuture.allOf(
        attempts.stream().map(attempt -> attempt.lease).toArray(CompletableFuture<?>[]::new));
  }

  /** Keeps the locks before the first refusal, and gives back the rest. */
  private void keepPrefix() {
    List<CompletableFuture<?>> givenBack = new ArrayList<>();
    for (Attempt attempt : attempts) {
      attempt.lease.cancel(false);
      if (attempt.lease.isCompletedExceptionally()) {
        refused = refused == null ? attempt : refused;
      } else if (refused == null) {
        taken.leases.add(attempt.lease.join());
        attempt.wait.report(true, null);
      } else {
        HoldLease lease = (HoldLease) attempt.lease.join();
        lease.unreported = true;
        givenBack.add(lease.giveBack());
      }
    }
    if (refused == null) {
      int wide = Math.min(Math.max(FIRST_WINDOW, 2 * window), MAX_WINDOW);
      window = Math.min(wide, wanted.size() - taken.leases.size());
    }
    if (givenBack.isEmpty()) {
      step();
    } else {
      CompletableFuture<?>[] all = givenBack.toArray(CompletableFuture<?>[]::new);
      await(CompletableFuture.allOf(all), nanosToGiveBack(null), this::step);
    }
  }

  /** Why the wait is over, if it is. A refused try is followed by a wait while there is time. */
  private @Nullable RuntimeException finalFailure() {
    Attempt attempt = refused;
    refused = null;
    if (attempt == null || (window > 1 && leftNanos() > 0)) {
      window = attempt == null ? window : 1;
      return null;
    }
    RuntimeException failure =
        attempt.lease.isCancelled()
            ? new RedisUnavailableException("no answer in time about " + attempt.wait.spec())
            : Failures.of(attempt.lease);
    attempt.wait.report(false, failure);
    return failure;
  }

  /** A store that has not answered would not confirm a release either. */
  private long nanosToGiveBack(@Nullable RuntimeException failure) {
    return failure instanceof RedisUnavailableException && !isWithdrawn()
        ? 0
        : Math.max(MIN_GRACE_NANOS, Math.min(graceNanos(), Timing.GRACE_NANOS));
  }

  @Override
  protected void discardHolds() {
    for (int i = 0; i < attempts.size(); i++) {
      attempts.get(i).wait.discard();
    }
    taken.discard();
  }
}
