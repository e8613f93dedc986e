package dev.baton.chaos;

import static java.util.stream.Collectors.joining;

import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisSentinels;
import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Servers that choose their own primaries: under Sentinel, or as a Cluster. */
record QuorumDeployment(
    ReplicatedRedis redis,
    String uri,
    List<Map<Integer, FaultProxy>> proxiesBySeat,
    ClockFaults clocks,
    List<Fault> particular)
    implements Deployment {
  static Deployment sentinel(boolean ownClocks) {
    RedisSentinels redis = ownClocks ? RedisSentinels.startWithOwnClocks() : RedisSentinels.start();
    Fault sentinelKilled =
        new Fault(
            "Sentinel killed",
            random -> {
              Fault.pick(redis.sentinels(), random).kill();
              return () -> {};
            });
    return new QuorumDeployment(
        redis,
        redis.uri(),
        startProxies(Stream.concat(redis.servers().stream(), redis.sentinels().stream()).toList()),
        new ClockFaults(redis, RedisServer::kill),
        List.of(sentinelKilled));
  }

  static Deployment cluster(boolean ownClocks) {
    RedisCluster redis = ownClocks ? RedisCluster.startWithOwnClocks() : RedisCluster.start();
    String nodes =
        redis.servers().stream()
            .map(node -> node.uri().replace("redis://", ""))
            .collect(joining(",", "redis://", ""));
    return new QuorumDeployment(
        redis,
        nodes,
        startProxies(redis.servers()),
        new ClockFaults(redis, primary -> replaceWithoutElection(redis, primary)),
        List.of(new Fault("slot moved", random -> moveSlot(redis, random))));
  }

  private static List<Map<Integer, FaultProxy>> startProxies(List<RedisServer> servers) {
    List<Map<Integer, FaultProxy>> bySeat = new ArrayList<>();
    for (int seat = 0; seat < Plan.WORKERS; seat++) {
      // In the servers' order, so that a seed picks the same ones whatever their ports.
      Map<Integer, FaultProxy> proxies = new LinkedHashMap<>();
      servers.forEach(server -> proxies.put(server.port(), FaultProxy.to(server.port())));
      bySeat.add(proxies);
    }
    return bySeat;
  }

  /** A replica whose clock was set back may not stand for election until it has caught up. */
  private static void replaceWithoutElection(RedisCluster redis, RedisServer primary) {
    RedisServer successor = redis.replicaOf(primary);
    primary.kill();
    successor.command("CLUSTER", "FAILOVER", "TAKEOVER");
  }

  /** Moves a shard that has a lock in it, and leaves the move half done while the fault lasts. */
  private static Fault.Repair moveSlot(RedisCluster redis, Random random) {
    List<RedisServer> primaries = new ArrayList<>(redis.primaries());
    List<String> busy =
        primaries.stream()
            .flatMap(
                node ->
                    node.list("KEYS", "*:locks").stream()
                        .filter(
                            key ->
                                node.list("HKEYS", key).stream()
                                    .anyMatch(field -> field.startsWith("x"))))
            .sorted()
            .toList();
    int slot = redis.slotOf(busy.isEmpty() ? "{0}" : Fault.pick(busy, random));
    primaries.remove(redis.primaryOf(slot));
    RedisCluster.SlotMove move = redis.beginMove(slot, Fault.pick(primaries, random));
    move.moveKeys();
    return move::finish;
  }

  @Override
  public List<RedisServer> primaries() {
    return redis.primaries();
  }

  @Override
  public String uri(int seat) {
    return uri;
  }

  @Override
  public Map<Integer, FaultProxy> proxies(int seat) {
    return proxiesBySeat.get(seat);
  }

  @Override
  public List<Fault> faults() {
    ServerFaults common = new ServerFaults(redis);
    return Stream.of(common.inPlace(), common.selfHealing(), particular, clocks.all())
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public void restore() throws InterruptedException {
    clocks.restore();
    redis.heal();
    redis.awaitHealthy();
  }

  @Override
  public void close() {
    proxiesBySeat.forEach(proxies -> proxies.values().forEach(FaultProxy::close));
    redis.close();
  }
}
