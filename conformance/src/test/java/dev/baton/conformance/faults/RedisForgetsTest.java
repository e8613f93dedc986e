package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisForgetsTest extends SingleServerScenario {
  @ParameterizedTest
  @ValueSource(strings = {"restart", "flush", "eviction"})
  void liveHolderKeepsItsLockAndTheNextTokenIsHigher(String how) throws Exception {
    Duration lease = LEASE.plusSeconds(1);
    Baton baton = connectWithRecovery(lease);
    DistributedLock rival = connectWithRecovery(lease).lock(NAME);
    Lease held = baton.lock(NAME).acquire(LONG);
    forget(how);
    CompletableFuture<Lease> waiter = rival.acquireAsync(LONG);
    throughout(
        lease.plusSeconds(1),
        () -> {
          assertThat(waiter).isNotDone();
          held.ensureHeld();
        });
    held.close();
    try (Lease next = resultOf(waiter)) {
      assertThat(next.token()).isGreaterThan(held.token());
    }
  }

  @Test
  void holderThatCannotComeBackHasGivenUpBeforeARivalEnters() throws Exception {
    DistributedLock rival = connectWithRecovery(LEASE).lock(NAME);
    FaultProxy network = newNetwork();
    Lease held = open(withRecovery(network.uri(), LEASE)).lock(NAME).acquire(LONG);
    network.refuse();
    redis().restart();
    try (Lease next = rival.acquire(LONG)) {
      assertThat(held.isHeld()).isFalse();
      assertThat(next.token()).isGreaterThan(held.token());
    }
    assertLost(held, LossReason.EXPIRED);
  }

  @Test
  void restartFromAnOldSnapshotNeitherDropsAHoldNorBringsOneBack() throws Exception {
    Duration lease = LEASE.plusSeconds(1);
    Baton baton = connectWithRecovery(lease);
    Baton rival = connectWithRecovery(lease);
    Lease released = baton.lock("released").acquire(LONG);
    redis().command("SAVE");
    released.close();
    try (Lease held = baton.lock(NAME).acquire(LONG)) {
      redis().restart();
      rival.lock("released").acquire(LONG).close();
      assertBusy(rival.lock(NAME));
      held.ensureHeld();
    }
  }

  @Test
  void newNamespaceWaitsOneLeaseAndRecoveryDoesNotReadAsBusy() {
    Duration lease = LEASE.plusSeconds(1);
    Stopwatch stopwatch = new Stopwatch();
    DistributedLock lock = connectWithRecovery(lease).lock(NAME);
    assertThat(stopwatch.elapsed()).isGreaterThan(lease.multipliedBy(9).dividedBy(10));
    assertFree(connectWithRecovery(lease).lock(NAME));
    forget("flush");
    assertThatThrownBy(lock::tryAcquire).isInstanceOf(RedisUnavailableException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"restart", "flush"})
  void withRecoverySkippedTheHolderIsToldAndTokensStillRise(String how) throws Exception {
    DistributedLock lock = connect(LEASE.multipliedBy(2)).lock(NAME);
    Lease held = lock.acquire(LONG);
    forget(how);
    assertLost(held, LossReason.FORGOTTEN);
    assertThat(lock.call(LONG, Lease::token)).isGreaterThan(held.token());
  }

  @Test
  void evictionOfVolatileKeysSparesTheLocks() throws Exception {
    try (Lease held = connect().lock(NAME).acquire(LONG)) {
      redis().command("SET", "cached", "value", "EX", "600");
      redis().command("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
      redis().command("CONFIG", "SET", "maxmemory", "1");
      eventually().until(() -> statistic("evicted_keys") > 0);
      assertThat(redis().list("KEYS", "*")).containsExactly(TABLE);
      redis().command("CONFIG", "SET", "maxmemory", "0");
      assertBusy(connect().lock(NAME));
      held.ensureHeld();
    }
  }

  private void forget(String how) {
    switch (how) {
      case "restart" -> redis().restart();
      case "flush" -> redis().command("FLUSHALL");
      default -> assertThat(redis().command("DEL", TABLE)).isEqualTo("1");
    }
  }

  private Baton connectWithRecovery(Duration lease) {
    return open(withRecovery(redis().uri(), lease));
  }

  private Baton.Builder withRecovery(String uri, Duration lease) {
    return Baton.builder().connector(adapter().connector(uri)).namespace(NAMESPACE).lease(lease);
  }
}
