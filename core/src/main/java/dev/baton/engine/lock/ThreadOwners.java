package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Startup;
import dev.baton.engine.runtime.Timing;
import dev.baton.internal.Caller;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Transaction;
import dev.baton.internal.Transactions;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The owners that are threads. As a caller, it is whichever thread asks. */
final class ThreadOwners implements Caller, FrameworkHooks {
  private final Scheduler scheduler;
  private final Startup startup;
  private final AtomicReference<@Nullable Transactions> transactions = new AtomicReference<>();

  // Not a ThreadLocal, since the holds of a thread have to be found after it has died.
  private final Map<Thread, LeaseOwner> owners = new ConcurrentHashMap<>();

  ThreadOwners(Scheduler scheduler, Timing timing, Startup startup) {
    this.startup = startup;
    this.scheduler = scheduler;
    scheduler.every(timing.pollNanos(), this::freeLeasesOfDeadThreads);
  }

  @Override
  public LeaseOwner owner() {
    LeaseOwner known = owners.get(Thread.currentThread());
    return known != null
        ? known
        : owners.computeIfAbsent(Thread.currentThread(), thread -> new LeaseOwner());
  }

  @Override
  public boolean isWithin(Object callerOrTransaction) {
    return true; // Whatever is on a thread's record is further down its stack.
  }

  @Override
  public @Nullable Transaction transaction() {
    Transactions shown = transactions();
    return shown == null ? null : shown.current();
  }

  /** Null if no framework has shown any. */
  @Nullable Transactions transactions() {
    return transactions.get();
  }

  /** Null if the thread has no lock on record. */
  @Nullable Holdings holdings() {
    LeaseOwner known = owners.get(Thread.currentThread());
    return known == null || known.isEmpty() ? null : lock -> known.weightOf(lock, this);
  }

  @Override
  public void awaitStart() {
    startup.awaitStart();
  }

  @Override
  public Object newOwner() {
    return new LeaseOwner();
  }

  @Override
  public boolean hasLeases() {
    return holdings() != null;
  }

  @Override
  public void transactionBegan() {
    owner().keepScopesForTransaction(this);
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
    LeaseOwner mine = owner();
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
