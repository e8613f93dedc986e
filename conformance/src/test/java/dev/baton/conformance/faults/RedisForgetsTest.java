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
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisForgetsTest extends SingleServerScenario {
  @Test
  void secondRestartStartsTheRecoveryAgain() throws Exception {
    foundNamespace();
    DistributedLock rival = connectWithRecovery(ROOMY_LEASE).lock(NAME);
    FaultProxy network = newNetwork();
    Lease held = open(withRecovery(network.uri(), ROOMY_LEASE)).lock(NAME).acquire(LONG);
    redis().restart();
    // The holder's trust now reaches well past the end of the first recovery.
    throughout(ROOMY_LEASE.multipliedBy(3).dividedBy(4), held::ensureHeld);
    network.refuse();
    redis().restart();
    assertGivenUpBeforeEntry(held, rival);
  }

  /** A recovery would outlast the wait. */
  @ParameterizedTest
  @ValueSource(strings = {"reconnect", "script flush", "replica"})
  void theseStartNoRecovery(String event) throws Exception {
    foundNamespace();
    Baton baton = connectWithRecovery(ENDLESS_LEASE);
    Lease held = baton.lock(NAME).acquire(LONG);
    switch (event) {
      case "reconnect" -> redis().command("CLIENT", "KILL", "USER", "default");
      case "script flush" -> redis().command("SCRIPT", "FLUSH");
      default -> attachReplica();
    }
    baton.lock("another").acquire(LONG).close();
    assertKeptThenHandedOver(held, enqueue(connectWithRecovery(ENDLESS_LEASE).lock(NAME)), BRIEF);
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
    addAbsentClient(lease);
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
    assertThat((long) lock.call(LONG, Lease::token)).isGreaterThan(held.token());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"noeviction", "volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"})
  void thesePoliciesSpareTheLocks(String policy) throws Exception {
    Lease held = connect().lock(NAME).acquire(LONG);
    redis().command("SET", "cached", "value", "EX", "600");
    redis().command("CONFIG", "SET", "maxmemory-policy", policy);
    redis().command("CONFIG", "SET", "maxmemory", "1");
    assertThatThrownBy(() -> redis().command("SET", "key", "value")).hasMessageContaining("OOM");
    assertThat(statistic("evicted_keys")).isEqualTo(policy.equals("noeviction") ? 0 : 1);
    assertKeptThenHandedOver(held, enqueue(connect().lock(NAME)), BRIEF);
  }

  private void forget(String how) {
    switch (how) {
      case "restart" -> redis().restart();
      default -> redis().command("FLUSHALL");
    }
  }

  private void attachReplica() {
    String before = redis().info("master_replid");
    closeLater(RedisServer.start("--replicaof", "127.0.0.1", String.valueOf(redis().port())));
    eventually().until(() -> !redis().info("master_replid").equals(before));
  }
}
