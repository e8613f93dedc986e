package dev.baton.conformance.contract;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

/**
 * {@code call}, {@code run} and the JDK's {@link Lock}, which share a count per thread and name.
 */
class ThreadBoundTest extends Contract {
  @Test
  void bodyRunsUnderTheLockAndGivesItsResult() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    assertThat(
            connect()
                .lock(NAME)
                .<Optional<Lease>, Exception>call(LONG, lease -> rival.tryAcquire()))
        .isEmpty();
    assertFree(rival);
  }

  @Test
  void bodyMayReturnNull() throws Exception {
    assertThat(connect().lock(NAME).<String, Exception>call(LONG, lease -> null)).isNull();
  }

  @Test
  void bodyThatThrowsFreesTheLockAndKeepsItsException() {
    DistributedLock lock = connect().lock(NAME);
    IOException failure = new IOException("the disk is full");
    assertThatThrownBy(
            () ->
                lock.run(
                    LONG,
                    lease -> {
                      throw failure;
                    }))
        .isSameAs(failure);
    assertFree(connect().lock(NAME));
  }

  @Test
  void bodyDoesNotRunWithoutTheLock() throws Exception {
    Lease held = connect().lock(NAME).acquire(LONG);
    AtomicBoolean ran = new AtomicBoolean();
    assertThatThrownBy(() -> connect().lock(NAME).run(BRIEF, lease -> ran.set(true)))
        .isInstanceOf(LockTimeoutException.class);
    assertThat(ran).isFalse();
    held.close();
  }

  @Test
  void callThrowsIfTheLeaseWasLostUnderTheBody() {
    DistributedLock lock = connect().lock(NAME, LockOptions.defaults().maxHold(BRIEF));
    assertThatThrownBy(() -> lock.call(LONG, lease -> resultOf(lossOf(lease))))
        .isInstanceOf(LeaseLostException.class);
  }

  @Test
  void reentryKeepsTheTokenAndOnlyTheLastExitReleases() throws Exception {
    Baton baton = connect();
    DistributedLock rival = connect().lock(NAME);
    baton
        .lock(NAME)
        .run(
            LONG,
            outer -> {
              assertThat((long) baton.fairLock(NAME).call(Duration.ZERO, Lease::token))
                  .isEqualTo(outer.token());
              assertThat(baton.lock(NAME).asLock().tryLock()).isTrue();
            });
    assertBusy(rival);
    baton.lock(NAME).asLock().unlock();
    assertFree(rival);
  }

  @Test
  void reentryIsForOneThreadOfOneBaton() throws Exception {
    Baton baton = connect();
    Lock lock = baton.lock(NAME).asLock();
    lock.lockInterruptibly();
    try {
      assertThat(Task.call(lock::tryLock).result()).isFalse();
      assertThat(connect().lock(NAME).asLock().tryLock()).isFalse();
      assertBusy(baton.lock(NAME));
    } finally {
      lock.unlock();
    }
  }

  @Test
  void onlyTheOwnerCanUnlock() throws Exception {
    Lock lock = connect().lock(NAME).asLock();
    DistributedLock rival = connect().lock(NAME);
    lock.lock();
    try {
      assertThatThrownBy(Task.run(lock::unlock)::result)
          .isInstanceOf(IllegalMonitorStateException.class);
      assertThatThrownBy(rival.asLock()::unlock).isInstanceOf(IllegalMonitorStateException.class);
      assertBusy(rival);
    } finally {
      lock.unlock();
    }
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void lockWaitsThroughAnInterruptInItsPlaceAndKeepsTheFlag() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    Lock lock = connect().lock(NAME).asLock();
    Task<Boolean> waiter =
        Task.call(
            () -> {
              lock.lock();
              try {
                return Thread.currentThread().isInterrupted();
              } finally {
                lock.unlock();
              }
            });
    awaitWaiters(1);
    CompletableFuture<Lease> behind = enqueue(connect().lock(NAME));
    waiter.interrupt();
    throughout(BRIEF, () -> assertThat(waiter.isDone()).isFalse());
    lease.close();
    assertThat(waiter.result()).isTrue();
    resultOf(behind).close();
  }

  @Test
  void interruptibleWaitsEndOnAnInterrupt() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    Lock lock = connect().lock(NAME).asLock();
    for (Task.Work wait :
        List.<Task.Work>of(
            lock::lockInterruptibly, () -> assertThat(lock.tryLock(30, SECONDS)).isFalse())) {
      Task<Void> waiter = Task.run(wait);
      awaitWaiters(1);
      waiter.interrupt();
      assertThatThrownBy(waiter::result).isInstanceOf(InterruptedException.class);
      awaitWaiters(0);
    }
    lease.close();
  }

  @Test
  void interruptOnEntryIsThrownEvenAtTheOwner() throws Exception {
    Lock lock = connect().lock(NAME).asLock();
    assertThat(lock.tryLock()).isTrue();
    Thread.currentThread().interrupt();
    assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> lock.tryLock(1, SECONDS)).isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    lock.unlock();
  }

  @Test
  void timedTryLockTakesANegativeTimeAsNone() throws Exception {
    Lock lock = connect().lock(NAME).asLock();
    Lock rival = connect().lock(NAME).asLock();
    assertThat(lock.tryLock(-1, SECONDS)).isTrue();
    assertThat(rival.tryLock(-1, SECONDS)).isFalse();
    assertThat(rival.tryLock(100, MILLISECONDS)).isFalse();
    lock.unlock();
  }

  @Test
  void thereAreNoConditions() {
    assertThatThrownBy(connect().lock(NAME).asLock()::newCondition)
        .isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void threadThatDiesFreesItsBoundHoldsButNotItsLeases() throws Exception {
    Baton baton = connect(LEASE);
    Baton rival = connect(LEASE);
    Lease handle =
        Task.call(
                () -> {
                  assertThat(baton.lock(NAME).asLock().tryLock()).isTrue();
                  return baton.lock("handle").acquire(LONG);
                })
            .result();
    rival.lock(NAME).acquire(LONG).close();
    assertBusy(rival.lock("handle"));
    handle.close();
  }
}
