package dev.baton.chaos;

import static java.util.stream.Collectors.joining;

import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisSentinels;
import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Servers that choose their own primaries: under Sentinel, or as a Cluster. */
record QuorumDeployment(ReplicatedRedis redis, String uri, List<Fault> particular)
    implements Deployment {
  static Deployment sentinel() {
    RedisSentinels redis = RedisSentinels.start();
    Fault sentinelKilled =
        new Fault(
            "Sentinel killed",
            random -> {
              Fault.pick(redis.sentinels(), random).kill();
              return () -> {};
            });
    return new QuorumDeployment(redis, redis.uri(), List.of(sentinelKilled));
  }

  static Deployment cluster() {
    RedisCluster redis = RedisCluster.start();
    String nodes =
        redis.servers().stream()
            .map(node -> node.uri().replace("redis://", ""))
            .collect(joining(",", "redis://", ""));
    return new QuorumDeployment(
        redis, nodes, List.of(new Fault("slot moved", random -> moveSlot(redis, random))));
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
  public List<Fault> faults() {
    ServerFaults common = new ServerFaults(redis);
    return Stream.of(common.inPlace(), common.selfHealing(), particular)
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public void restore() {
    redis.heal();
    redis.awaitHealthy();
  }

  @Override
  public void close() {
    redis.close();
  }
}
