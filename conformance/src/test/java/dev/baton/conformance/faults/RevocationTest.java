package dev.baton.conformance.faults;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.observe.Finding;
import dev.baton.observe.Inspector;
import dev.baton.testkit.FaultProxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class RevocationTest extends SingleServerScenario {
  @Test
  void aStuckListenerKeepsTheLockForOneLease() throws Exception {
    Lease held = connect(LEASE).semaphore(NAME, 1).acquire(LONG);
    CompletableFuture<Boolean> unstuck = new CompletableFuture<>();
    held.onLost(reason -> unstuck.join());
    var next = enqueue(connect(LEASE).semaphore(NAME, 1));
    try (Inspector inspector = builder().inspect()) {
      Stopwatch stopwatch = new Stopwatch();
      assertThat(inspector.revoke(NAME, held.token())).isTrue();
      resultOf(next).close();
      assertThat(stopwatch.elapsed()).isBetween(LEASE, LEASE.multipliedBy(2));
    } finally {
      unstuck.complete(true);
    }
  }

  @Test
  void aHolderThatCannotHearHasGivenUpBeforeTheNextEnters() throws Exception {
    FaultProxy network = newNetwork();
    Lease held = connect(network, LEASE).lock(NAME).acquire(LONG);
    DistributedLock rival = connect(LEASE).lock(NAME);
    network.silence();
    try (Inspector inspector = builder().inspect()) {
      Task<Boolean> revoked = Task.call(() -> inspector.revoke(NAME, held.token()));
      assertGivenUpBeforeEntry(held, rival);
      revoked.result();
    }
    network.heal();
  }

  @Test
  void withEveryMessageDroppedTheHolderHearsAtItsHeartbeat() throws Exception {
    FaultProxy network = newNetwork();
    network.dropMessages();
    Lease held = connect(network, ROOMY_LEASE).readWriteLock(NAME).read().acquire(LONG);
    try (Inspector inspector = builder().inspect()) {
      assertThat(inspector.revoke(NAME, held.token())).isTrue();
    }
    assertLost(held, LossReason.REVOKED);
  }

  @Test
  void aMessageThatWasDroppedIsPublishedAgain() throws Exception {
    FaultProxy network = newNetwork();
    Lease held = connect(network).lock(NAME).acquire(LONG);
    awaitSubscribers(1);
    throughout(BRIEF, held::ensureHeld); // A new subscription prompts one fetch of the mail.
    network.dropMessages();
    redis().command("CONFIG", "RESETSTAT");
    try (Inspector inspector = builder().inspect()) {
      Task<Boolean> revoked = Task.call(() -> inspector.revoke(NAME, held.token()));
      eventually().until(() -> redis().command("INFO", "commandstats").contains("cmdstat_publish"));
      throughout(BRIEF, held::ensureHeld);
      network.heal();
      assertLost(held, LossReason.REVOKED);
      assertThat(revoked.result()).isTrue();
    }
  }

  /** A hold that was passed on within a turn, which takes a release within 5 ms of the grant. */
  private static Lease handedOver(DistributedLock lock) throws Exception {
    while (true) {
      Lease first = lock.acquire(LONG);
      var next = lock.acquireAsync(LONG);
      first.close();
      if (resultOf(next).token() == first.token() + 1) {
        return resultOf(next);
      }
      resultOf(next).close();
    }
  }

  @Test
  void aHoldForWhichTheReportHasNoRoomCanBeRevoked() throws Exception {
    Baton baton = connect();
    Lease last = null;
    for (int i = 0; i < 20; i++) {
      last = handedOver(baton.lock("n".repeat(1000) + i));
    }
    last.onLost(reason -> LockSupport.parkNanos(SECONDS.toNanos(2)));
    try (Inspector inspector = builder().inspect()) {
      assertThat(inspector.revoke("n".repeat(1000) + 19, last.token())).isTrue();
    }
    assertLost(last, LossReason.REVOKED);
    baton.close();
  }

  @Test
  void aTokenFromEarlierInTheSameTurnIsStale() throws Exception {
    Lease second = handedOver(connect().lock(NAME));
    long token = second.token();
    try (Inspector inspector = builder().inspect()) {
      eventually().until(() -> inspector.locksNamed(NAME).get(0).holders().get(0).token() == token);
      assertThat(inspector.revoke(NAME, token - 1)).isFalse();
      assertThat(inspector.revoke(NAME, token + 1)).isFalse();
      second.ensureHeld();
      assertThat(inspector.revoke(NAME, token)).isTrue();
    }
    assertLost(second, LossReason.REVOKED);
  }

  @Test
  void aRecoveryIsShownAndNotWaitedFor() throws Exception {
    foundNamespace();
    Baton baton = connectWithRecovery(ROOMY_LEASE);
    try (Lease held = baton.lock(NAME).acquire(LONG);
        Inspector inspector = builder().inspect()) {
      assertThat(inspector.recoveryLeft()).isZero();
      addAbsentClient(ROOMY_LEASE);
      redis().command("FLUSHALL");
      eventually()
          .until(() -> !inspector.recoveryLeft().isZero() && !inspector.locks("*", 1).isEmpty());
      assertThat(inspector.locksNamed(NAME).get(0).holders().get(0).token())
          .isEqualTo(held.token());
      assertThat(inspector.diagnose(ROOMY_LEASE))
          .anyMatch(
              finding ->
                  finding.topic().equals("recovery") && finding.level() == Finding.Level.WARNING);
    }
  }
}
