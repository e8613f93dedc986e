package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.Guarded;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.testkit.FaultProxy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Requests that run twice, run late, or run without the client hearing of it. */
class UnknownOutcomeTest extends SingleServerScenario {
  @Test
  void requestsDeliveredTwiceChangeNothingMore() throws Exception {
    FaultProxy network = newNetwork();
    network.duplicateRequests();
    assertLocksWorkOver(network);
  }

  @Test
  void requestsRetriedAfterALostReplyChangeNothingMore() throws Exception {
    FaultProxy network = newNetwork();
    network.retryRequests();
    assertLocksWorkOver(network);
  }

  private void assertLocksWorkOver(FaultProxy network) throws Exception {
    Baton a = connect(network);
    Baton b = connect(network);
    assertFree(a.lock(NAME));
    assertHandsOver(a, b);
    Guarded data = new Guarded();
    data.contend(List.of(a.lock(NAME), a.lock(NAME), b.lock(NAME), b.fairLock(NAME)), 50);
    assertThat(data.uses()).isEqualTo(200);
  }

  @Test
  void replayedHistoryNeitherTakesNorFreesALock() throws Exception {
    FaultProxy network = newNetwork();
    network.copyRequests();
    Baton baton = connect(network);
    assertFree(baton.lock(NAME));
    Lease idle = baton.lock("idle").acquire(LONG);
    network.heal();
    idle.close();
    try (Lease lease = baton.lock(NAME).acquire(LONG)) {
      assertThat(network.deliverLate()).isGreaterThanOrEqualTo(4);
      assertThat(entries()).containsExactly("x" + NAME);
      assertBusy(connect().lock(NAME));
      lease.ensureHeld();
    }
  }

  @Test
  void replayedHistoryOfAClosedBatonTakesNoLock() {
    FaultProxy network = newNetwork();
    Baton baton = connect(network);
    network.copyRequests();
    Lease lease = baton.lock(NAME).tryAcquire().orElseThrow();
    network.heal();
    lease.close();
    baton.close();
    assertThat(network.deliverLate()).isPositive();
    assertFree(connect().lock(NAME));
  }

  @Test
  void requestThatArrivesAfterItsCallerGaveUpTakesNothing() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network);
    network.holdRequests();
    assertThatThrownBy(baton.lock(NAME)::tryAcquire).isInstanceOf(RedisUnavailableException.class);
    network.heal();
    baton.lock("other").acquire(LONG).close();
    assertThat(network.deliverLate()).isPositive();
    assertFree(connect().lock(NAME));
  }

  @Test
  void grantWhoseReplyWasLostIsGivenBack() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network).lock(NAME);
    network.dropReplies();
    Task<Optional<Lease>> caller = Task.call(lock::tryAcquire);
    eventually().until(() -> entries().contains("x" + NAME));
    assertThatThrownBy(caller::result).isInstanceOf(RedisUnavailableException.class);
    network.heal();
    connect().lock(NAME).acquire(LONG).close();
  }

  @Test
  void grantWhoseReplyWasLostReachesACallerWhoStillWaits() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network).lock(NAME);
    network.dropReplies();
    Task<Lease> caller = Task.call(() -> lock.acquire(LONG));
    eventually().until(() -> entries().contains("x" + NAME));
    network.heal();
    Lease lease = caller.result();
    assertThat(entries()).containsExactly("x" + NAME);
    assertBusy(connect().lock(NAME));
    lease.close();
  }

  @Test
  void releaseThatFailedIsStillCarriedOut() throws Exception {
    FaultProxy network = newNetwork();
    Lease lease = connect(network).lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connect().lock(NAME));
    network.refuse();
    lease.close();
    assertThat(waiter).isNotDone();
    network.heal();
    resultOf(waiter).close();
  }

  @Test
  void withdrawalThatFailedIsStillCarriedOut() throws Exception {
    FaultProxy network = newNetwork();
    Lease lease = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Lease> leaver = enqueue(connect(network).lock(NAME));
    CompletableFuture<Lease> behind = enqueue(connect().lock(NAME));
    network.refuse();
    leaver.cancel(false);
    lease.close();
    network.heal();
    resultOf(behind).close();
  }

  @Test
  void releaseThatArrivesLateLeavesALaterHoldAlone() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network).lock(NAME);
    Lease first = lock.acquire(LONG);
    assertBusy(connect().lock(NAME)); // So its close waits, and the release is on its way by then.
    network.holdRequests();
    first.close();
    network.heal();
    try (Lease second = lock.acquire(LONG)) {
      assertThat(network.deliverLate()).isPositive();
      assertBusy(connect().lock(NAME));
      assertThat(second.token()).isGreaterThan(first.token());
    }
  }

  @Test
  void connectionsThatKeepBreakingNeverLetTwoIn() throws Exception {
    FaultProxy network = newNetwork();
    Baton a = connect(network);
    Baton b = connect(network);
    Guarded data = new Guarded();
    Task<Void> work =
        Task.run(
            () ->
                data.contend(
                    List.of(a.lock(NAME), a.lock(NAME), b.lock(NAME), b.fairLock(NAME)), 100));
    for (int uses = 20; uses < 400; uses += 40) {
      while (data.uses() < uses && !work.isDone()) {
        LockSupport.parkNanos(200_000);
      }
      network.cut();
    }
    work.result();
    assertThat(data.uses()).isEqualTo(400);
  }
}
