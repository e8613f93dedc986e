package dev.baton.conformance.topologies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.SmallestAcl;
import dev.baton.id.CounterOptions;
import dev.baton.id.IdGenerator;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.MovingEndpoint;
import dev.baton.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class MovingEndpointTest extends FailoverScenario<MovingEndpoint> {
  @Override
  MovingEndpoint start() {
    return MovingEndpoint.start();
  }

  @Override
  RedisServer primary() {
    return redis.primary();
  }

  @Override
  void crash(RedisServer primary) {
    primary.kill();
    redis.promote();
  }

  @Test
  void holderLeavesAPrimaryThatWasDemotedUnderItsConnection() throws Exception {
    foundNamespace();
    Lease held = connectWithRecovery(ROOMY_LEASE).lock(NAME).acquire(LONG);
    RedisServer old = primary();
    old.command("REPLICAOF", "127.0.0.1", String.valueOf(redis.promote().port()));
    Baton rival = connectWithRecovery(ROOMY_LEASE);
    assertKeptThenHandedOver(held, rival.lock(NAME).acquireAsync(LONG), LEASE);
  }

  @Test
  void holderAndCounterFollowTheEndpointThoughTheirOldConnectionWorks() throws Exception {
    foundNamespace();
    Baton baton = connectWithRecovery(ROOMY_LEASE);
    redis.isolate(redis.replica());
    Lease held = baton.lock(NAME).acquire(LONG);
    IdGenerator counter = baton.counter(NAME, () -> 0, CounterOptions.defaults().blockSize(1));
    long before = counter.nextId();
    redis.promote();

    Baton rival = connectWithRecovery(ROOMY_LEASE);

    assertThat(List.of(before, counter.nextId(), rival.counter(NAME, () -> 0).nextId()))
        .doesNotHaveDuplicates();
    assertKeptThenHandedOver(held, rival.lock(NAME).acquireAsync(LONG), BRIEF);
  }

  @Test
  void holderThatCanReachOnlyTheOldPrimaryGivesUpBeforeTheSuccessorGrants() throws Exception {
    foundNamespace();
    FaultProxy network = closeLater(FaultProxy.to(primary().port()));
    Lease held = open(withRecovery(network.uri(), ROOMY_LEASE)).lock(NAME).acquire(LONG);
    FaultProxy nowhere = closeLater(FaultProxy.to(primary().port()));
    nowhere.refuse();
    network.retarget(nowhere.port());
    redis.promote();
    assertGivenUpBeforeEntry(held, connectWithRecovery(ROOMY_LEASE).lock(NAME));
  }

  @Test
  void anEndpointThatReturnsToTheOldPrimaryLetsNoNewcomerInAtOnce() throws Exception {
    foundNamespace();
    RedisServer old = primary();
    RedisServer successor = redis.promote();
    Lease held = connectWithRecovery(ROOMY_LEASE).lock(NAME).acquire(LONG);

    redis.network().retarget(old.port());

    DistributedLock newcomer = connectWithRecovery(ROOMY_LEASE).lock(NAME);
    assertKeptThenHandedOver(held, newcomer.acquireAsync(LONG), BRIEF);
    successor.command("FLUSHALL");
  }

  @Test
  void withReplicasAHolderLeftWithTheOldPrimaryGivesUpBeforeTheSuccessorGrants() throws Exception {
    foundNamespace();
    Baton left = open(withRecovery(primary().uri(), ROOMY_LEASE).replicas(1));
    Lease held = left.lock(NAME).acquire(LONG);
    redis.promote();
    assertGivenUpBeforeEntry(held, connectWithRecovery(ROOMY_LEASE).lock(NAME));
  }

  @Test
  void withReplicasAHolderFollowsTheEndpointThoughItsOldConnectionWorks() throws Exception {
    foundNamespace();
    Baton baton = open(withRecovery(redis.uri(), ROOMY_LEASE.multipliedBy(2)).replicas(1));
    Lease held = baton.lock(NAME).acquire(LONG);
    RedisServer successor = redis.promote();
    closeLater(RedisServer.start("--replicaof", "127.0.0.1", String.valueOf(successor.port())));
    Baton rival = connectWithRecovery(ROOMY_LEASE);
    assertKeptThenHandedOver(held, rival.lock(NAME).acquireAsync(LONG), LEASE);
  }

  @Test
  void withReplicasLocksPauseWhileOneIsAway() throws Exception {
    allow(redis.servers(), SmallestAcl.rules(NAMESPACE) + " +wait");
    Baton baton = open(builder(signedIn(redis.uri(), "app:secret")).lease(LEASE).replicas(1));
    Lease held = baton.lock(NAME).acquire(LONG);
    redis.replica().freeze();
    assertLost(held, LossReason.EXPIRED);
    redis.heal();
    baton.lock(NAME).acquire(LONG).close();
  }
}
