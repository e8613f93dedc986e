package dev.baton.conformance;

import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisSentinels;
import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** The shapes of Redis. The whole contract suite runs on each. */
public enum Topology {
  SINGLE_SERVER,
  SENTINEL,
  CLUSTER;

  /** Longer than a run, so that a busy machine causes no failover. */
  public static final Duration NO_DETECTION = Duration.ofMinutes(10);

  private static final AtomicInteger namespaces = new AtomicInteger();

  // These take seconds to form, so each starts at its first use and lasts until the JVM exits.
  private static final class SharedSentinels {
    static final RedisSentinels REDIS = RedisSentinels.start(NO_DETECTION);
  }

  private static final class SharedCluster {
    static final RedisCluster REDIS = RedisCluster.start(0, NO_DETECTION);
  }

  public Deployment deploy() {
    return switch (this) {
      case SINGLE_SERVER -> new Deployment.Single(RedisServer.start());
      case SENTINEL -> share(SharedSentinels.REDIS);
      case CLUSTER -> share(SharedCluster.REDIS);
    };
  }

  private static Deployment share(ReplicatedRedis redis) {
    String namespace = Scenario.NAMESPACE + namespaces.incrementAndGet();
    return new Deployment.Shared(redis.uri(), redis.primaries(), namespace);
  }
}
