package dev.baton.bench.harness;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.testkit.RedisSentinels;
import java.net.URI;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson, on one server or a Cluster. */
public final class Redissons {
  private Redissons() {}

  public static RedissonClient connect(URI uri, Resources open) {
    return connect(new Config(), uri, open);
  }

  /** Without its check of replicas after each lock. */
  public static RedissonClient connectUnchecked(URI uri, Resources open) {
    return connect(new Config().setCheckLockSyncedSlaves(false), uri, open);
  }

  private static RedissonClient connect(Config config, URI uri, Resources open) {
    if (uri.getScheme().equals("redis-sentinel")) {
      config
          .useSentinelServers()
          .setMasterName(RedisSentinels.MASTER)
          .addSentinelAddress(
              Stream.of(uri.getRawAuthority().split(","))
                  .map(each -> "redis://" + each)
                  .toArray(String[]::new));
    } else if (Rig.isCluster(uri)) {
      config.useClusterServers().addNodeAddress(uri.toString());
    } else {
      config.useSingleServer().setAddress(uri.toString());
    }
    RedissonClient redisson = Redisson.create(config);
    open.onClose(() -> redisson.shutdown(0, 2, SECONDS));
    return redisson;
  }
}
