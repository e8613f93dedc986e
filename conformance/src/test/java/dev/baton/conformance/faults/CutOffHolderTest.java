package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LeaseLostException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CutOffHolderTest extends SingleServerScenario {
  @ParameterizedTest
  @ValueSource(strings = {"silent", "refused", "no replies"})
  void holderIsToldBeforeARivalCanEnter(String fault) throws Exception {
    Duration lease = LEASE.multipliedBy(2);
    FaultProxy network = newNetwork();
    Lease held = connect(network, lease).lock(NAME).acquire(LONG);
    CompletableFuture<LossReason> loss = lossOf(held);
    CompletableFuture<Lease> rival = enqueue(connect(lease).lock(NAME));
    CompletableFuture<Boolean> toldFirst = rival.thenApply(entered -> loss.isDone());
    switch (fault) {
      case "silent" -> network.silence();
      case "refused" -> network.refuse();
      default -> network.dropReplies();
    }
    assertThat(resultOf(toldFirst)).isTrue();
    assertLost(held, LossReason.EXPIRED);
    resultOf(rival).close();
  }

  @Test
  void aClientThatLivesForOneTryStillFreesADeadHoldersLock() throws Exception {
    FaultProxy network = newNetwork();
    Lease held = connect(network, LEASE).lock(NAME).acquire(LONG);
    network.refuse();
    assertLost(held, LossReason.EXPIRED);
    Thread.sleep(BRIEF.toMillis());

    assertFree(connect(LEASE).lock(NAME));
  }

  @Test
  void aClientThatLeftNothingBehindHoldsUpNoNewcomer() throws Exception {
    FaultProxy network = newNetwork();
    assertFree(connect(network, LEASE).lock(NAME));
    network.refuse();
    Thread.sleep(LEASE.toMillis());

    connect();

    assertThat(redis().command("HSTRLEN", TABLE, "clients")).isEqualTo("8");
  }

  @Test
  void anIdlePeerIsAskedToProveWhatANewcomerCannot() throws Exception {
    connect(); // Its next heartbeat is over 3 s away.
    awaitSubscribers(1);
    FaultProxy network = newNetwork();
    Lease held = connect(network, Duration.ofSeconds(1)).lock(NAME).acquire(LONG);
    network.refuse();
    assertLost(held, LossReason.EXPIRED);
    Thread.sleep(BRIEF.toMillis());
    Stopwatch stopwatch = new Stopwatch();

    assertFree(connect().lock(NAME));

    assertThat(stopwatch.elapsed()).isLessThan(Duration.ofMillis(900));
  }

  @Test
  void formerHolderCannotReleaseItsSuccessorAndCanQueueAgain() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network, LEASE).lock(NAME);
    Lease former = lock.acquire(LONG);
    network.silence();
    Lease successor = connect(LEASE).lock(NAME).acquire(LONG);
    network.heal();
    assertLost(former, LossReason.EXPIRED);
    CompletableFuture<Lease> again = enqueue(lock);
    throughout(BRIEF, () -> assertThat(again).isNotDone());
    successor.close();
    try (Lease lease = resultOf(again)) {
      assertThat(lease.token()).isGreaterThan(successor.token());
    }
  }

  @Test
  void lateRepliesNeverReviveALostHold() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network, LEASE);
    Lease lease = baton.lock(NAME).acquire(LONG);
    network.silence();
    resultOf(lossOf(lease));
    network.heal();
    baton.lock("other").acquire(LONG).close();
    throughout(LEASE.dividedBy(2), () -> assertThat(lease.isHeld()).isFalse());
    connect(LEASE).lock(NAME).acquire(LONG).close();
    assertLost(lease, LossReason.EXPIRED);
  }

  @Test
  void lateHeartbeatsNeverReviveAnExpiredHolder() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network, LEASE);
    DistributedLock rival = connect(LEASE).lock(NAME);
    Lease lease = baton.lock(NAME).acquire(LONG);
    network.holdRequests();
    awaitNoEntries();
    assertThat(network.deliverLate()).isPositive();
    assertFree(rival);
    assertLost(lease, LossReason.EXPIRED);
  }

  @Test
  void lostHoldIsNotHandedToALocalWaiter() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network, LEASE).lock(NAME);
    Lease former = lock.acquire(LONG);
    CompletableFuture<Lease> local = lock.acquireAsync(LONG);
    network.silence();
    Lease successor = connect(LEASE).lock(NAME).acquire(LONG);
    assertLost(former, LossReason.EXPIRED);
    network.heal();
    awaitWaiters(1);
    assertThat(local).isNotDone();
    successor.close();
    resultOf(local).close();
  }

  @Test
  void threadThatLostItsHoldCannotReenterIt() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network, LEASE).lock(NAME);
    AtomicBoolean reentered = new AtomicBoolean();
    assertThatThrownBy(
            () ->
                lock.run(
                    LONG,
                    outer -> {
                      network.silence();
                      resultOf(lossOf(outer));
                      network.heal();
                      lock.run(LONG, inner -> reentered.set(true));
                    }))
        .isInstanceOf(LeaseLostException.class);
    assertThat(reentered).isFalse();
    lock.run(LONG, Lease::ensureHeld);
  }

  @Test
  void oneFailedRenewalHarmsNoHold() throws Exception {
    Duration lease = LEASE.multipliedBy(2);
    FaultProxy network = newNetwork();
    try (Lease held = connect(network, lease).lock(NAME).acquire(LONG)) {
      network.holdRequests();
      long calls = network.scriptCalls();
      eventually().until(() -> network.scriptCalls() > calls);
      network.heal();
      assertThat(connect(lease).lock(NAME).tryAcquire(lease)).isEmpty();
      held.ensureHeld();
    }
  }
}
