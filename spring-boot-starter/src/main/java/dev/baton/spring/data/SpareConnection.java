package dev.baton.spring.data;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/*
 * Keeps transactions that wait for a lock from taking the connection that its holder needs.
 *
 * I1. While a locked method runs, the transactions that began with no lock have all of the pool but one.
 * I2. If they have all of it already, and one of them has asked for a lock, the method gives its
 *     lock back before it has run, and asks again once they have left it a connection.
 */
public final class SpareConnection implements TransactionExecutionListener {
  /** After this long it leaves the waiting to the pool, whose own time-out explains it. */
  private static final long MAX_WAIT_NANOS = Duration.ofSeconds(30).toNanos();

  private static final class PoolIsFull extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** Takes a lock, waiting for no longer than it is told, and runs a method under it. */
  public interface LockedCall {
    @Nullable Object run(Duration wait) throws Exception;
  }

  private static final class Claim {
    final boolean transactional;
    boolean counted;

    Claim(boolean transactional) {
      this.transactional = transactional;
    }
  }

  private final IntSupplier poolSize;
  private final BooleanSupplier hasLock;
  private final Runnable giveBackIdleConnections;

  /** Of the method that is about to get its lock. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable Claim> pending = new ThreadLocal<>();

  private final Lock guard = new ReentrantLock();
  private final Condition mayBegin = guard.newCondition();
  private final Condition mayRun = guard.newCondition();
  private final Map<Thread, TransactionExecution> unlocked = new HashMap<>();
  private final Set<Thread> askedForLock = new HashSet<>();
  private int claims;

  /** {@code poolSize} gives 0 if it is unknown. */
  SpareConnection(IntSupplier poolSize, BooleanSupplier hasLock, Runnable giveBackIdleConnections) {
    this.poolSize = poolSize;
    this.hasLock = hasLock;
    this.giveBackIdleConnections = giveBackIdleConnections;
  }

  private boolean isOff() {
    return poolSize.getAsInt() < 2;
  }

  /** {@code transactional} is whether the method is known to need a connection. */
  public @Nullable Object run(Duration wait, boolean transactional, LockedCall call)
      throws Exception {
    if (isOff() || TransactionSynchronizationManager.isActualTransactionActive()) {
      return call.run(wait);
    }
    long startNanos = System.nanoTime();
    Claim claim = new Claim(transactional);
    pending.set(claim);
    try {
      return call.run(wait);
    } catch (PoolIsFull givenBack) {
      guarded(
          () ->
              await(
                  mayRun,
                  this::isFull,
                  NANOSECONDS.convert(wait) - (System.nanoTime() - startNanos)));
      Duration left = wait.minusNanos(System.nanoTime() - startNanos);
      return call.run(left.isNegative() ? Duration.ZERO : left);
    } finally {
      pending.set(null);
      if (claim.counted) {
        guarded(
            () -> {
              if (--claims == 0) {
                mayBegin.signalAll();
              }
            });
      }
    }
  }

  /** The thread has its lock, and nothing has run under it yet. A throw gives it back. */
  void afterLock(boolean isNew) {
    Claim claim = pending.get();
    pending.set(null);
    if (claim != null && isNew) {
      guarded(
          () -> {
            claim.counted = true;
            claims++;
            await(
                mayRun,
                () -> claim.transactional && isFull() && askedForLock.isEmpty(),
                MAX_WAIT_NANOS);
            if (isFull() && !askedForLock.isEmpty()) {
              throw new PoolIsFull();
            }
          });
    }
  }

  void beforeWaitInTransaction() {
    if (!isOff()) {
      guarded(
          () -> {
            if (unlocked.containsKey(Thread.currentThread())
                && askedForLock.add(Thread.currentThread())) {
              mayRun.signalAll();
            }
          });
    }
  }

  @Override
  public void beforeBegin(TransactionExecution transaction) {
    if (!isOff() && transaction.isNewTransaction() && !hasLock.getAsBoolean()) {
      guarded(
          () -> {
            if (!unlocked.containsKey(Thread.currentThread())) {
              if (wouldTakeTheSpare()) {
                giveBackIdleConnections.run();
                await(mayBegin, this::wouldTakeTheSpare, MAX_WAIT_NANOS);
              }
              unlocked.put(Thread.currentThread(), transaction);
            }
          });
    }
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    if (failure != null) {
      ended(transaction);
    }
  }

  @Override
  public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
    ended(transaction);
  }

  @Override
  public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
    ended(transaction);
  }

  private void ended(TransactionExecution transaction) {
    if (!isOff()) {
      guarded(
          () -> {
            if (unlocked.remove(Thread.currentThread(), transaction)) {
              askedForLock.remove(Thread.currentThread());
              if (!isFull()) {
                mayBegin.signal();
                mayRun.signalAll();
              }
            }
          });
    }
  }

  private boolean isFull() {
    return unlocked.size() >= poolSize.getAsInt();
  }

  private boolean wouldTakeTheSpare() {
    return claims > 0 && unlocked.size() + 1 >= poolSize.getAsInt();
  }

  private void guarded(Runnable work) {
    guard.lock();
    try {
      work.run();
    } finally {
      guard.unlock();
    }
  }

  private static void await(Condition change, BooleanSupplier blocked, long nanos) {
    try {
      for (long left = nanos; left > 0 && blocked.getAsBoolean(); ) {
        left = change.awaitNanos(left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // The next wait, for the lock or the pool, reports it.
    }
  }
}
