package dev.baton.spring.data;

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

/*
 * Keeps transactions that wait for a lock from taking the connections that its holder needs.
 *
 * I1. Transactions that begin with no lock leave a connection spare for a second after a lock was
 *     taken outside one. Once the application has also locked inside one, they leave two for good.
 * I2. If they have those already, and one of them has asked for a lock, a new holder gives its lock
 *     back before anything has run under it, and asks again when there is room.
 */
final class SpareConnection implements TransactionExecutionListener {
  private static final long SECOND_NANOS = Duration.ofSeconds(1).toNanos();

  /** After this long it leaves the waiting to the pool, whose own time-out explains it. */
  private static final long MAX_WAIT_NANOS = 30 * SECOND_NANOS;

  private final IntSupplier poolSize;
  private final BooleanSupplier hasLock;
  private final Runnable giveBackIdleConnections;

  private final Lock guard = new ReentrantLock();
  private final Condition mayBegin = guard.newCondition();
  private final Condition mayEnter = guard.newCondition();
  private final Map<Thread, TransactionExecution> unlocked = new HashMap<>();
  private final Set<Thread> askedForLock = new HashSet<>();
  private boolean hasLockedInside;
  private boolean hasLockedOutside;
  private long lockedOutsideNanos;
  private long watchedNanos = System.nanoTime() - MAX_WAIT_NANOS;

  /** {@code poolSize} gives 0 if it is unknown. */
  SpareConnection(IntSupplier poolSize, BooleanSupplier hasLock, Runnable giveBackIdleConnections) {
    this.poolSize = poolSize;
    this.hasLock = hasLock;
    this.giveBackIdleConnections = giveBackIdleConnections;
  }

  private boolean isOff() {
    return poolSize.getAsInt() < 2;
  }

  /**
   * The thread has a new lock, and would need a new connection. Returns whether it can count on
   * one.
   */
  boolean isThereForHolder() {
    if (isOff()) {
      return true;
    }
    guard.lock();
    try {
      hasLockedOutside = true;
      lockedOutsideNanos = System.nanoTime();
      if (isFull() && !hasLockedInside) {
        // They may be on their way to a lock. But this holder may need no database, so it seldom
        // waits.
        watchedNanos =
            lockedOutsideNanos - watchedNanos > MAX_WAIT_NANOS ? lockedOutsideNanos : watchedNanos;
        await(
            mayEnter,
            () -> isFull() && !hasLockedInside,
            watchedNanos + SECOND_NANOS - lockedOutsideNanos);
      }
      return !isFull() || askedForLock.isEmpty() || unlocked.containsKey(Thread.currentThread());
    } finally {
      guard.unlock();
    }
  }

  void awaitRoom(long nanos) {
    guarded(() -> await(mayEnter, this::isFull, nanos));
  }

  void beforeWaitInTransaction() {
    if (!isOff()) {
      guarded(
          () -> {
            if (unlocked.containsKey(Thread.currentThread())) {
              askedForLock.add(Thread.currentThread());
              hasLockedInside = true;
              mayEnter.signalAll();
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
                mayEnter.signalAll();
              }
            }
          });
    }
  }

  private int spare() {
    if (hasLockedInside && hasLockedOutside) {
      return Math.min(2, poolSize.getAsInt() / 2); // The second is for REQUIRES_NEW.
    }
    return hasLockedOutside && System.nanoTime() - lockedOutsideNanos < SECOND_NANOS ? 1 : 0;
  }

  private boolean isFull() {
    return unlocked.size() + spare() > poolSize.getAsInt();
  }

  private boolean wouldTakeTheSpare() {
    return spare() > 0 && unlocked.size() + spare() >= poolSize.getAsInt();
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
      for (long start = System.nanoTime(), left = nanos;
          left > 0 && blocked.getAsBoolean();
          left = nanos - (System.nanoTime() - start)) {
        var unused = change.awaitNanos(Math.min(left, SECOND_NANOS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // The next wait, for the lock or the pool, reports it.
    }
  }
}
