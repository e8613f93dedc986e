package dev.baton.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ReplicatedRedisTest {
  @Test
  void sentinelsReplaceAnIsolatedPrimaryThatStillServesClients() {
    try (RedisSentinels redis = RedisSentinels.start()) {
      RedisServer old = redis.primary();
      isolateUntilReplaced(redis, old);
      assertThat(old.command("SET", "key", "lost")).isEqualTo("OK");
      redis.sentinels().get(0).kill();
      assertHeals(redis, old);
      assertThat(old.list("GET", "key")).isEmpty();
      assertFailsOver(redis);
    }
  }

  @Test
  void clusterReplacesAnIsolatedPrimary() {
    try (RedisCluster redis = RedisCluster.start()) {
      RedisServer old = redis.primaries().get(0);
      isolateUntilReplaced(redis, old);
      assertThat(old.info("role")).isEqualTo("master");
      redis.replicaOf(redis.primaries().get(0)).kill();
      assertHeals(redis, old);
      assertFailsOver(redis);
    }
  }

  @Test
  void takeoverLeavesTheOnlyPrimaryServing() {
    try (RedisCluster redis = RedisCluster.start(1, 1, Duration.ofSeconds(1))) {
      RedisServer old = redis.primaries().get(0);
      RedisServer successor = redis.takeOver(old);
      await()
          .during(Duration.ofSeconds(2))
          .until(() -> old.command("SET", "key", "lost").equals("OK"));
      assertThat(successor.command("SET", "key", "kept")).isEqualTo("OK");
      assertHeals(redis, old);
      assertThat(redis.primaries()).containsExactly(successor);
    }
  }

  @Test
  void slotMovesInSteps() {
    try (RedisCluster redis = RedisCluster.start(0, Duration.ofSeconds(5))) {
      int slot = redis.slotOf("key");
      RedisServer source = redis.primaryOf(slot);
      RedisServer target = redis.primaries().get(0);
      source.command("SET", "key", "value");
      RedisCluster.SlotMove move = redis.beginMove(slot, target);
      assertThat(source.command("GET", "key")).isEqualTo("value");
      move.moveKeys();
      assertThatThrownBy(() -> source.command("GET", "key")).hasMessageStartingWith("ASK");
      move.finish();
      assertThat(redis.primaryOf(slot)).isSameAs(target);
      assertThat(target.command("GET", "key")).isEqualTo("value");
    }
  }

  @Test
  void endpointMovesToAReplicaThatLagged() {
    try (MovingEndpoint redis = MovingEndpoint.start()) {
      RedisServer old = redis.primary();
      redis.isolate(redis.replica());
      old.command("SET", "key", "lost");
      assertThat(redis.failOver(old).list("GET", "key")).isEmpty();
      assertHeals(redis, old);
      assertFailsOver(redis);
    }
  }

  private static void isolateUntilReplaced(ReplicatedRedis redis, RedisServer primary) {
    redis.isolate(primary);
    await().atMost(Duration.ofSeconds(40)).until(() -> !redis.primaries().contains(primary));
  }

  private static void assertHeals(ReplicatedRedis redis, RedisServer deposed) {
    redis.heal();
    redis.awaitHealthy();
    assertThat(deposed.info("master_link_status")).isEqualTo("up");
  }

  private static void assertFailsOver(ReplicatedRedis redis) {
    RedisServer old = redis.primaries().get(0);
    RedisServer successor = redis.failOver(old);
    redis.awaitHealthy();
    assertThat(redis.primaries()).contains(successor).doesNotContain(old);
  }
}
