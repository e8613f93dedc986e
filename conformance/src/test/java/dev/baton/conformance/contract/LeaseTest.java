package dev.baton.conformance.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.LeaseLostException;
import dev.baton.conformance.Stopwatch;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.lock.LossReason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class LeaseTest extends Contract {
  private static final LockOptions BRIEF_HOLD = LockOptions.defaults().maxHold(BRIEF);

  @Test
  void liveHolderKeepsItsLockPastTheLease() throws Exception {
    DistributedLock rival = connect(LEASE).lock(NAME);
    try (Lease lease = connect(LEASE).lock(NAME).acquire(LONG)) {
      assertThat(rival.tryAcquire(LEASE.multipliedBy(2))).isEmpty();
      lease.ensureHeld();
    }
  }

  @Test
  void anyThreadMayClose() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    Task.run(lease::close).result();
    assertFree(connect().lock(NAME));
  }

  @Test
  void secondCloseLeavesTheNextHolderAlone() throws Exception {
    DistributedLock lock = connect().lock(NAME);
    Lease first = lock.acquire(LONG);
    first.close();
    try (Lease second = lock.acquire(LONG)) {
      first.close();
      resultOf(first.closeAsync());
      second.ensureHeld();
      assertBusy(connect().lock(NAME));
    }
  }

  @Test
  void closingIsNotALoss() throws Exception {
    Baton baton = connect();
    Lease lease = baton.lock(NAME).acquire(LONG);
    CompletableFuture<LossReason> loss = lossOf(lease);
    lease.close();
    baton.close();
    assertThat(lease.isHeld()).isFalse();
    assertThatIllegalStateException().isThrownBy(lease::ensureHeld);
    throughout(BRIEF, () -> assertThat(loss).isNotDone());
  }

  @Test
  void maxHoldEndsTheHoldBeforeARivalEnters() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    DistributedLock lock = connect().lock(NAME, BRIEF_HOLD);
    Stopwatch stopwatch = new Stopwatch();
    Lease lease = lock.acquire(LONG);
    try (Lease successor = rival.acquire(LONG)) {
      assertThat(lease.isHeld()).isFalse();
      assertThat(stopwatch.elapsed()).isGreaterThanOrEqualTo(BRIEF);
      assertLost(lease, LossReason.MAX_HOLD);
      successor.ensureHeld();
      assertBusy(lock);
    }
  }

  @Test
  void maxHoldCountsFromTheGrantAndBindsNoSuccessor() throws Exception {
    Baton baton = connect();
    Lease first = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Lease> limited = enqueue(baton.lock(NAME, BRIEF_HOLD));
    CompletableFuture<Lease> unlimited = baton.lock(NAME).acquireAsync(LONG);
    throughout(BRIEF, () -> assertThat(limited).isNotDone());
    Stopwatch stopwatch = new Stopwatch();
    first.close();
    try (Lease last = resultOf(unlimited)) {
      assertThat(stopwatch.elapsed()).isGreaterThanOrEqualTo(BRIEF);
      assertLost(resultOf(limited), LossReason.MAX_HOLD);
      throughout(BRIEF.multipliedBy(2), last::ensureHeld);
    }
  }

  @Test
  void closeAsyncReportsALoss() throws Exception {
    Lease lease = connect().fairLock(NAME, BRIEF_HOLD).acquire(LONG);
    resultOf(lossOf(lease));
    CompletableFuture<Void> closing = lease.closeAsync();
    assertThatThrownBy(() -> resultOf(closing)).isInstanceOf(LeaseLostException.class);
  }

  @Test
  void eachListenerIsCalledOnceWhetherAddedBeforeOrAfterTheLoss() throws Exception {
    Baton baton = connect();
    Lease lease = baton.lock(NAME, BRIEF_HOLD).acquire(LONG);
    List<String> calls = new CopyOnWriteArrayList<>();
    lease.onLost(
        reason -> {
          throw new IllegalStateException("a listener with a bug");
        });
    lease.onLost(reason -> calls.add("before " + reason));
    eventually().until(() -> calls.size() == 1);
    lease.onLost(reason -> calls.add("after " + reason));
    eventually().until(() -> calls.size() == 2);
    baton.close();
    throughout(BRIEF, () -> assertThat(calls).containsExactly("before MAX_HOLD", "after MAX_HOLD"));
  }

  @Test
  void slowListenersHarmNoOtherHold() throws Exception {
    Baton baton = connect(LEASE);
    Semaphore stuck = new Semaphore(0);
    try (Lease other = baton.lock(NAME).acquire(LONG)) {
      for (int i = 0; i < 20; i++) {
        baton
            .lock("brief-" + i, BRIEF_HOLD)
            .acquire(LONG)
            .onLost(reason -> stuck.acquireUninterruptibly());
      }
      eventually().until(() -> stuck.getQueueLength() == 20);
      assertThat(connect(LEASE).lock(NAME).tryAcquire(LEASE.plus(BRIEF))).isEmpty();
      other.ensureHeld();
    } finally {
      stuck.release(20);
    }
  }

  @Test
  void closingTheBatonFreesWhatItHolds() throws Exception {
    Baton baton = connect();
    Baton rival = connect();
    Lease lease = baton.lock(NAME).acquire(LONG);
    assertThat(baton.lock("bound").asLock().tryLock()).isTrue();
    CompletableFuture<Lease> waiter = enqueue(rival.lock(NAME));
    baton.close();
    assertFree(rival.lock("bound"));
    resultOf(waiter).close();
    assertLost(lease, LossReason.CLOSED);
  }

  @Test
  void closingTheBatonFailsItsWaiters() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    Baton baton = connect();
    CompletableFuture<Lease> async = enqueue(baton.fairLock(NAME));
    Task<Lease> timed = Task.call(() -> baton.fairLock(NAME).acquire(LONG));
    Task<Void> endless = Task.run(baton.fairLock(NAME).asLock()::lock);
    awaitWaiters(3);
    baton.close();
    for (ThrowingCallable outcome :
        List.<ThrowingCallable>of(() -> resultOf(async), timed::result, endless::result)) {
      assertThatThrownBy(outcome)
          .isExactlyInstanceOf(BatonException.class)
          .hasMessageContaining("closed");
    }
    assertThat(entries()).containsExactly("x" + NAME);
    lease.close();
  }

  @Test
  void closedBatonRefusesCallsAndMayBeClosedAgain() {
    Baton baton = connect();
    DistributedLock lock = baton.lock(NAME);
    baton.close();
    baton.close();
    assertThatIllegalStateException().isThrownBy(lock::tryAcquire).withMessageContaining("closed");
    assertThatIllegalStateException().isThrownBy(() -> lock.acquire(LONG));
    assertThatIllegalStateException().isThrownBy(lock.asLock()::lock);
  }

  @Test
  void listenerMayCloseTheBaton() throws Exception {
    Baton baton = connect();
    Lease other = baton.lock("other").acquire(LONG);
    CountDownLatch closed = new CountDownLatch(1);
    baton
        .lock(NAME, BRIEF_HOLD)
        .acquire(LONG)
        .onLost(
            reason -> {
              baton.close();
              closed.countDown();
            });
    assertThat(closed.await(LONG.toSeconds(), SECONDS)).isTrue();
    assertLost(other, LossReason.CLOSED);
    assertFree(connect().lock(NAME));
  }
}
