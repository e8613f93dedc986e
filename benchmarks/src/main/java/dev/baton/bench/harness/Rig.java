package dev.baton.bench.harness;

import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** The one Redis that every contender runs against, and the gauges on it and on this JVM. */
public final class Rig implements AutoCloseable {
  private final RedisServer server = RedisServer.start();
  private final Jedis redis = new Jedis(URI.create(server.uri()));

  private @Nullable RedisCluster cluster;

  /** Three primaries with a replica each, started on first use. */
  public RedisCluster cluster() {
    cluster = cluster == null ? RedisCluster.start() : cluster;
    return cluster;
  }

  public static boolean isCluster(URI uri) {
    try (Jedis node = new Jedis(uri)) {
      return node.info("cluster").contains("cluster_enabled:1");
    }
  }

  public RedisServer server() {
    return server;
  }

  /** A direct connection for checks between rounds. Not thread-safe. */
  public Jedis redis() {
    return redis;
  }

  public String describe() {
    return String.format(
        "Redis %s, JDK %s, %d cores",
        info(server, "redis_version"),
        System.getProperty("java.version"),
        Runtime.getRuntime().availableProcessors());
  }

  /** The heap that is still in use after a full collection. */
  public long liveHeapBytes() {
    // The second collection takes what the first one only queued for cleaning.
    System.gc();
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  double redisCpuSeconds() {
    double seconds = cpuSeconds(server);
    return cluster == null
        ? seconds
        : seconds + cluster.servers().stream().mapToDouble(Rig::cpuSeconds).sum();
  }

  private static double cpuSeconds(RedisServer node) {
    return Double.parseDouble(info(node, "used_cpu_sys"))
        + Double.parseDouble(info(node, "used_cpu_user"));
  }

  private static String info(RedisServer node, String field) {
    return node.command("INFO")
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() {
    redis.close();
    server.close();
    if (cluster != null) {
      cluster.close();
    }
  }
}
