package dev.baton.conformance.topologies;

import dev.baton.Baton;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.Scenario;
import dev.baton.conformance.Topology;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A Cluster with one primary, which has no other to vote on it. */
@ParameterizedClass(name = "{0}")
@EnumSource(Adapter.class)
class SolePrimaryTest extends Scenario {
  @Parameter private Adapter adapter;
  private RedisCluster redis;

  @Override
  protected Adapter adapter() {
    return adapter;
  }

  @Override
  protected Deployment deploy() {
    redis = RedisCluster.start(1, 1, Topology.NO_DETECTION);
    return new Deployment.Own(redis);
  }

  @Test
  void aHolderFollowsAReplicaThatTakesOverBesideItsPrimary() throws Exception {
    foundNamespace();
    RedisServer old = redis.primaries().get(0);
    Baton baton = open(withRecovery(old.uri(), ROOMY_LEASE));
    redis.isolate(old);
    Lease held = baton.lock(NAME).acquire(LONG);

    RedisServer successor = redis.takeOver(old);

    DistributedLock rival = open(withRecovery(successor.uri(), ROOMY_LEASE)).lock(NAME);
    assertBusy(open(withRecovery(old.uri(), ROOMY_LEASE)).lock(NAME));
    assertKeptThenHandedOver(held, rival.acquireAsync(LONG), BRIEF);
  }

  @Test
  void aFrozenOrDeadReplicaCostsNobodyALock() throws Exception {
    Lease held = connect(ROOMY_LEASE).lock(NAME).acquire(LONG);
    RedisServer replica = redis.replicas().get(0);
    replica.freeze();
    throughout(ROOMY_LEASE, held::ensureHeld);
    replica.kill();
    throughout(ROOMY_LEASE, held::ensureHeld);
    held.close();
    replica.restart();
  }
}
