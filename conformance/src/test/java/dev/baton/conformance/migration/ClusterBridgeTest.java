package dev.baton.conformance.migration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.CapturedLog;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.Scenario;
import dev.baton.conformance.Task;
import dev.baton.conformance.Topology;
import dev.baton.lock.Bridge;
import dev.baton.lock.Lease;
import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.redisson.config.Config;

/** On a Cluster the old keys lie in any slot, and not beside Baton's. */
class ClusterBridgeTest extends Scenario {
  private RedisCluster cluster;

  @Override
  protected Adapter adapter() {
    return Adapter.JEDIS;
  }

  @Override
  protected Deployment deploy() {
    cluster = RedisCluster.start(1, Topology.NO_DETECTION);
    return new Deployment.Own(cluster);
  }

  @Test
  void redissonIsKeptOutAndWokenInEverySlot() throws Exception {
    Config config = new Config();
    config
        .useClusterServers()
        .addNodeAddress(cluster.primaries().get(0).uri())
        .setMasterConnectionMinimumIdleSize(1)
        .setSlaveConnectionMinimumIdleSize(1);
    Function<String, Lock> old = OldLibrary.redisson(config, this::closeLater);
    Baton baton = open(builder().bridge(Bridge.redisson()));
    List<String> names = IntStream.range(0, 100).mapToObj(i -> "sku:" + i).toList();

    Lease all = baton.lockAll(names).acquire(LONG);
    assertThat(names).noneMatch(name -> old.apply(name).tryLock());
    Task<Void> waiter = Task.run(() -> old.apply(NAME).lock());
    throughout(LEASE.dividedBy(2), () -> assertThat(waiter.isDone()).isFalse());
    all.close();
    waiter.result();
    assertBusy(baton.lock(NAME));
  }

  @Test
  void holdFollowsItsKeyToAnotherNode() throws Exception {
    int slot = cluster.slotOf(NAME);
    RedisServer from = cluster.primaryOf(slot);
    RedisServer to =
        cluster.primaries().stream().filter(node -> node != from).findAny().orElseThrow();
    Lease lease =
        open(builder().lease(ROOMY_LEASE).bridge(Bridge.setNx(""))).lock(NAME).acquire(LONG);

    RedisCluster.SlotMove move = cluster.beginMove(slot, to);
    move.moveKeys();
    throughout(ROOMY_LEASE, lease::ensureHeld);
    move.finish();
    throughout(ROOMY_LEASE, lease::ensureHeld);
    assertThat(to.command("EXISTS", NAME)).isEqualTo("1");
    lease.close();
    assertThat(to.command("EXISTS", NAME)).isEqualTo("0");
  }

  @Test
  void keyIsFoundOnTheSuccessorOfADeadNode() throws Exception {
    int slot = cluster.slotOf(NAME);
    RedisServer from = cluster.primaryOf(slot);
    RedisServer doomed =
        cluster.primaries().stream().filter(node -> node != from).findAny().orElseThrow();
    RedisServer successor = cluster.replicaOf(doomed);
    cluster.moveSlot(slot, doomed); // So that only a MOVED leads there.
    Baton baton = open(builder().lease(ROOMY_LEASE).bridge(Bridge.setNx("")));
    baton.lock(NAME).acquire(LONG).close();

    cluster.detectAfter(Duration.ofSeconds(1));
    doomed.kill();
    baton
        .lock(NAME)
        .run(LONG, lease -> assertThat(successor.command("EXISTS", NAME)).isEqualTo("1"));
  }

  @Test
  void connectionsToANodeThatIsNoLongerAPrimaryAreClosed() throws Exception {
    RedisServer former = cluster.primaryOf(cluster.slotOf(NAME));
    CapturedLog log = closeLater(new CapturedLog());
    Baton baton =
        open(builder(cluster.replicaOf(former).uri()).lease(LEASE).bridge(Bridge.setNx("")));
    baton.lock(NAME).acquire(LONG).close();

    cluster.failOver(former);

    eventually()
        .untilAsserted(
            () ->
                assertThat(former.command("CLIENT", "LIST"))
                    .doesNotContain("cmd=eval", "cmd=subscribe"));
    assertThat(log.lines())
        .filteredOn(line -> line.contains("follows a failover"))
        .singleElement()
        .asString()
        .contains("WARNING", ":" + former.port());
  }
}
