package dev.baton.bench.recovery;

import dev.baton.bench.harness.Resources;
import dev.baton.testkit.MovingEndpoint;
import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisSentinels;
import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** A way in which Redis loses the lock table, or may have. */
enum Loss {
  RESTART_WITH_DATA,
  EMPTY_RESTART,
  FLUSH,
  EVICTION,
  ENDPOINT_FAILOVER,
  SENTINEL_FAILOVER,
  SENTINEL_FAILOVER_WITH_LAG,
  CLUSTER_FAILOVER,
  SLOT_MOVE;

  /**
   * The hash tag of one of Baton's shards. Names that start with it have a peer's locks in the same
   * slot.
   */
  static final String TAG = "{0}";

  /**
   * Running servers.
   *
   * @param prepare comes before the locks are taken
   * @param strike returns for how many nanoseconds no server was running
   */
  record Servers(String uri, Runnable prepare, LongSupplier strike) {}

  Servers start(Resources open) {
    return switch (this) {
      case RESTART_WITH_DATA, EMPTY_RESTART, FLUSH, EVICTION -> {
        RedisServer redis = open.add(RedisServer.start());
        yield new Servers(redis.uri(), () -> {}, () -> strike(redis));
      }
      case ENDPOINT_FAILOVER -> {
        MovingEndpoint redis = open.add(MovingEndpoint.start());
        yield planned(redis, () -> {}, () -> redis.failOver(redis.primary()));
      }
      case SENTINEL_FAILOVER, SENTINEL_FAILOVER_WITH_LAG -> {
        RedisSentinels redis = open.add(RedisSentinels.start(Duration.ofSeconds(30)));
        Runnable lag = this == SENTINEL_FAILOVER ? () -> {} : () -> redis.isolate(redis.primary());
        yield planned(redis, lag, () -> redis.failOver(redis.primary()));
      }
      case CLUSTER_FAILOVER, SLOT_MOVE -> {
        RedisCluster redis = open.add(RedisCluster.start(1, Duration.ofSeconds(15)));
        int slot = redis.slotOf(TAG);
        RedisServer owner = redis.primaryOf(slot);
        RedisServer other = redis.primaryOf((slot + RedisCluster.SLOTS / 2) % RedisCluster.SLOTS);
        yield planned(
            redis,
            () -> {},
            this == SLOT_MOVE ? () -> redis.moveSlot(slot, other) : () -> redis.failOver(owner));
      }
    };
  }

  private static Servers planned(ReplicatedRedis redis, Runnable prepare, Runnable move) {
    return new Servers(
        redis.uri(),
        prepare,
        () -> {
          move.run();
          return 0;
        });
  }

  private long strike(RedisServer redis) {
    if (this == FLUSH) {
      redis.command("FLUSHALL");
      return 0;
    } else if (this == EVICTION) {
      redis.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
      redis.command("CONFIG", "SET", "maxmemory", "1");
      redis.command("CONFIG", "SET", "maxmemory", "0");
      return 0;
    } else if (this == RESTART_WITH_DATA) {
      redis.command("SAVE");
    }
    return restart(redis);
  }

  /** Down for as long as a real restart takes, so that clients have begun to back off. */
  static long restart(RedisServer redis) {
    long startNanos = System.nanoTime();
    redis.kill();
    LockSupport.parkNanos(300_000_000);
    redis.restart();
    return System.nanoTime() - startNanos;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
