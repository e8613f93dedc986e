package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.conformance.Candidate;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import dev.baton.observe.Status;
import dev.baton.testkit.FaultProxy;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The other primitives inherit the lock's leases and recovery. */
class FamilyFaultTest extends SingleServerScenario {
  @Test
  void aDeadReaderAndItsPermitsExpireWhileOthersGoOn() throws Exception {
    FaultProxy network = newNetwork();
    Baton dying = connect(network, LEASE);
    Baton living = connect(LEASE);
    Lease deadReader = dying.readWriteLock(NAME).read().acquire(LONG);
    Lease deadPermits = dying.semaphore(NAME, 3).permits(2).acquire(LONG);
    Lease reader = living.readWriteLock(NAME).read().acquire(LONG);
    try (Lease permit = living.semaphore(NAME, 3).acquire(LONG)) {
      CompletableFuture<Lease> writer = enqueue(connect().readWriteLock(NAME).write());
      network.refuse();
      assertGivenUpBeforeEntry(deadPermits, living.semaphore(NAME, 3).permits(2));
      assertThat(deadReader.isHeld()).isFalse();
      assertKeptThenHandedOver(reader, writer, BRIEF);
      permit.ensureHeld();
    }
  }

  @Test
  void readersAndPermitsAreAllClaimedBackAfterARestart() throws Exception {
    foundNamespace();
    Baton one = connectWithRecovery(ROOMY_LEASE);
    Baton other = connectWithRecovery(ROOMY_LEASE);
    DistributedReadWriteLock lock = one.readWriteLock(NAME);
    List<Lease> held =
        List.of(
            lock.downgrade(lock.write().acquire(LONG)),
            other.readWriteLock(NAME).read().acquire(LONG),
            one.semaphore(NAME, 2).acquire(LONG),
            other.semaphore(NAME, 2).acquire(LONG));
    redis().restart();
    one.lock(NAME).acquire(LONG).close();
    assertBusy(lock.write());
    assertBusy(one.semaphore(NAME, 2));
    held.forEach(Lease::close);
  }

  @Test
  void afterAFlushHoldersAndNotWaitersSayHowLargeASemaphoreIs() throws Exception {
    foundNamespace();
    FaultProxy network = newNetwork();
    Lease held = open(withRecovery(network.uri(), ROOMY_LEASE)).semaphore(NAME, 1).acquire(LONG);
    Baton rival = connectWithRecovery(ROOMY_LEASE);
    network.refuse();
    redis().command("FLUSHALL");
    CompletableFuture<Lease> waiter = rival.semaphore(NAME, 100).acquireAsync(LONG);
    eventually().until(() -> rival.status().state() == Status.State.RECOVERING);
    network.heal();
    assertThatThrownBy(() -> resultOf(waiter)).hasMessageContaining("in use with 1 permits");
    held.close();
  }

  @Test
  void aLeaderThatIsCutOffStopsBeforeItsSuccessorStartsAndCampaignsAgain() {
    List<String> log = new CopyOnWriteArrayList<>();
    FaultProxy network = newNetwork();
    try (Election ann = connect(network, LEASE).election(NAME, new Candidate("ann", log))) {
      eventually().until(ann::isLeader);
      try (Election bob = connect().election(NAME, new Candidate("bob", log))) {
        network.refuse();
        eventually().until(bob::isLeader);
        network.heal();
      }
      eventually()
          .untilAsserted(
              () ->
                  assertThat(log)
                      .containsExactly(
                          "ann starts", "ann stops", "bob starts", "bob stops", "ann starts"));
    }
  }

  @Test
  void evictionCannotMakeAJobRunTwiceEvenIfTheProcessThatRanItHasGone() throws Exception {
    foundNamespace();
    Instant time = Instant.now();
    Baton winner = connectWithRecovery(ROOMY_LEASE);
    assertThat(winner.runOnce(NAME, time, Lease::ensureHeld)).isTrue();
    assertThat(connectWithRecovery(ROOMY_LEASE).runOnce(NAME, time, Lease::ensureHeld)).isFalse();
    winner.close();
    redis().command("DEL", TABLE);
    Baton late = connectWithRecovery(ROOMY_LEASE);
    assertThat(late.runOnce(NAME, time, Lease::ensureHeld)).isFalse();
    assertThat(late.runOnce(NAME, time.plusSeconds(1), Lease::ensureHeld)).isTrue();
  }

  @Test
  void aClaimWhoseReplyIsLostStillWins() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network);
    network.retryRequests();
    Instant time = Instant.now();
    for (int second = 0; second < 6; second++) {
      assertThat(baton.runOnce(NAME, time.plusSeconds(second), Lease::ensureHeld)).isTrue();
    }
  }
}
