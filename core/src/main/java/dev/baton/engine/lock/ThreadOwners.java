package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Transactions;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The owners that are threads. */
final class ThreadOwners implements LeaseOwner.Context, FrameworkHooks {
  private final Scheduler scheduler;
  private final AtomicReference<@Nullable Transactions> transactions = new AtomicReference<>();

  // Not a ThreadLocal, since the holds of a thread have to be found after it has died.
  private final Map<Thread, LeaseOwner> owners = new ConcurrentHashMap<>();

  ThreadOwners(Scheduler scheduler, Timing timing) {
    this.scheduler = scheduler;
    scheduler.every(timing.pollNanos(), this::freeLeasesOfDeadThreads);
  }

  @Override
  public LeaseOwner caller() {
    LeaseOwner known = owners.get(Thread.currentThread());
    return known != null
        ? known
        : owners.computeIfAbsent(Thread.currentThread(), thread -> new LeaseOwner(this));
  }

  @Override
  public @Nullable Transactions transactions() {
    return transactions.get();
  }

  /** Whether a lease taken in this way has to be on record. */
  boolean records(AcquireMode mode) {
    return mode.scoped() || transactions() != null;
  }

  /** Throws if the caller's transaction must not take a new lock. */
  void beforeLock(LockSpec spec) {
    Transactions shown = transactions();
    if (shown != null && shown.current() != null) {
      shown.beforeLock(spec.toString());
    }
  }

  @Override
  public void useTransactions(Transactions shown) {
    transactions.compareAndSet(null, requireNonNull(shown));
  }

  @Override
  public void ensureLeasesHeld() {
    LeaseOwner known = owners.get(Thread.currentThread());
    if (known != null) {
      known.ensureHeld();
    }
  }

  @Override
  public void awaitScopes(Duration timeout) throws InterruptedException {
    long deadlineNanos = scheduler.now() + NANOSECONDS.convert(timeout);
    LeaseOwner mine = caller();
    while (owners.values().stream().anyMatch(owner -> owner != mine && owner.hasAnyScope())
        && scheduler.now() - deadlineNanos < 0) {
      Thread.sleep(10);
    }
  }

  private void freeLeasesOfDeadThreads() {
    owners.forEach(
        (thread, owner) -> {
          if (!thread.isAlive()) {
            owner.end(lease -> free(thread, lease));
            owners.remove(thread);
          }
        });
  }

  private void free(Thread dead, HoldLease lease) {
    lease.discard();
    scheduler.log(Level.WARNING, "Thread " + dead.getName() + " died with its " + lease, null);
  }
}
