package dev.baton.chaos;

import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** What can happen to a primary, in any topology. */
final class ServerFaults {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ReplicatedRedis redis;

  ServerFaults(ReplicatedRedis redis) {
    this.redis = redis;
  }

  /** Faults after which the primary is the same server. */
  List<Fault> inPlace() {
    return List.of(
        onPrimary("flush", primary -> primary.command("FLUSHALL")).wiping(),
        onPrimary("restart, empty", ServerFaults::restartEmpty).wiping(),
        new Fault(
            "restart from a snapshot",
            random -> {
              RedisServer primary = Fault.pick(redis.primaries(), random);
              save(primary);
              return () -> {
                primary.restart();
                awaitUsable(() -> true);
              };
            }));
  }

  /** Faults for a Redis that fails over by itself. */
  List<Fault> selfHealing() {
    // Shorter than it takes to give a server up, so that no failover follows unannounced.
    String stallMillis = "500";
    return List.of(
        onPrimary(
            "connections cut", primary -> primary.command("CLIENT", "KILL", "USER", "default")),
        onPrimary("replies delayed", primary -> primary.command("CLIENT", "PAUSE", stallMillis)),
        deposing("failover, planned", redis::failOver),
        deposing("failover, primary killed", RedisServer::kill),
        deposing("failover, primary frozen", RedisServer::freeze),
        deposing("failover, primary partitioned", redis::isolate));
  }

  private Fault onPrimary(String kind, Consumer<RedisServer> harm) {
    return new Fault(
        kind,
        random -> {
          harm.accept(Fault.pick(redis.primaries(), random));
          return () -> awaitUsable(() -> true);
        });
  }

  /** The victim stays as it is through the calm: workers must carry on without its return. */
  private Fault deposing(String kind, Consumer<RedisServer> harm) {
    return new Fault(
        kind,
        random -> {
          RedisServer victim = Fault.pick(redis.primaries(), random);
          harm.accept(victim);
          return () -> awaitUsable(() -> !redis.primaries().contains(victim));
        });
  }

  private static void restartEmpty(RedisServer server) {
    deleteSnapshot(server);
    server.restart();
  }

  static void deleteSnapshot(RedisServer server) {
    try {
      Files.deleteIfExists(Path.of(server.list("CONFIG", "GET", "dir").get(1), "dump.rdb"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void awaitUsable(BooleanSupplier precondition) throws InterruptedException {
    long beganNanos = System.nanoTime();
    while (!precondition.getAsBoolean()
        || !redis.primaries().stream().allMatch(ServerFaults::serves)) {
      if (System.nanoTime() - beganNanos > PATIENCE.toNanos()) {
        throw new IllegalStateException("Redis did not become usable again");
      }
      Thread.sleep(50);
    }
  }

  private static boolean serves(RedisServer server) {
    try {
      String info = server.command("INFO");
      return info.contains("role:master")
          && (info.contains("cluster_enabled:0")
              || server.command("CLUSTER", "INFO").contains("cluster_state:ok"));
    } catch (JedisException changingRoles) {
      return false;
    }
  }

  /** Redis refuses SAVE while it is writing a snapshot for a replica. */
  private static void save(RedisServer server) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        server.command("SAVE");
        return;
      } catch (JedisDataException e) {
        if (attempt == 100 || !String.valueOf(e.getMessage()).contains("in progress")) {
          throw e;
        }
        Thread.sleep(50);
      }
    }
  }
}
