package dev.baton.bench.harness;

import dev.baton.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.net.URI;
import redis.clients.jedis.Jedis;

/** The one Redis that every contender runs against, and the gauges on it and on this JVM. */
public final class Rig implements AutoCloseable {
  private final RedisServer server = RedisServer.start();
  private final Jedis redis = new Jedis(URI.create(server.uri()));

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
        info("server", "redis_version"),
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
    return Double.parseDouble(info("cpu", "used_cpu_sys"))
        + Double.parseDouble(info("cpu", "used_cpu_user"));
  }

  private String info(String section, String field) {
    return redis
        .info(section)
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
  }
}
