package dev.baton.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Several real servers on loopback that make up one Redis. Kill, freeze or {@link #isolate} any of
 * them, and {@link #heal} puts it all right.
 *
 * <p>The servers know each other as an ACL user of their own. Taking that user's rights away cuts a
 * server off from its peers and from nobody else.
 */
public abstract sealed class ReplicatedRedis implements AutoCloseable
    permits MovingEndpoint, RedisCluster, RedisSentinels {
  /** How long a server has to be silent before its peers give it up, unless another is chosen. */
  static final Duration DETECTION = Duration.ofSeconds(1);

  static final String PEER = "peer";
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  final String peerPassword = UUID.randomUUID().toString();
  private final List<RedisServer> servers = new CopyOnWriteArrayList<>();
  private final Set<RedisServer> isolated = ConcurrentHashMap.newKeySet();
  private final boolean ownClocks;

  ReplicatedRedis(boolean ownClocks) {
    this.ownClocks = ownClocks;
  }

  /** What a client connects to. It has no credentials. */
  public abstract String uri();

  /** The rightful primaries at present. One that has just died counts until it is replaced. */
  public abstract List<RedisServer> primaries();

  /** Has a replica take over from a running primary, isolated or not, and returns the successor. */
  public abstract RedisServer failOver(RedisServer primary);

  /** The primaries and replicas, dead or alive. */
  public final List<RedisServer> servers() {
    return List.copyOf(servers);
  }

  /** Whether the {@link #servers} can {@link RedisServer#stepClock}. */
  public final boolean hasOwnClocks() {
    return ownClocks;
  }

  /** The servers that are not among the {@link #primaries}. */
  public final List<RedisServer> replicas() {
    List<RedisServer> replicas = new ArrayList<>(servers);
    replicas.removeAll(primaries());
    return replicas;
  }

  /** Cuts a running primary or replica off from all its peers. Clients still reach it. */
  public void isolate(RedisServer server) {
    if (!servers.contains(server)) {
      throw new IllegalArgumentException(server.uri() + " is not a primary or replica here");
    }
    isolated.add(server);
    server.command("ACL", "SETUSER", PEER, "-@all");
    server.command("CONFIG", "SET", "masterauth", "wrong");
    server.command("CLIENT", "KILL", "USER", PEER);
    server.command("CLIENT", "KILL", "TYPE", "master");
  }

  /** Restarts the dead, thaws the frozen and ends all isolation. See {@link #awaitHealthy}. */
  public void heal() {
    servers.forEach(RedisServer::revive);
    for (RedisServer server : List.copyOf(isolated)) {
      await(
          "the end of an isolation",
          () -> {
            server.command("CONFIG", "SET", "masterauth", peerPassword);
            server.command("ACL", "SETUSER", PEER, "+@all");
            // A Sentinel whose subscription was refused would not ask again.
            server.command("CLIENT", "KILL", "USER", PEER);
            return true;
          });
      isolated.remove(server);
    }
  }

  /** Waits until all agree on the primaries, and every replica follows its own. */
  public final void awaitHealthy() {
    await("a healthy " + getClass().getSimpleName(), this::settle);
  }

  @Override
  public void close() {
    servers.forEach(RedisServer::close);
  }

  /** Takes a step towards health if one is needed, and returns whether it has been reached. */
  abstract boolean settle();

  /** Starts the servers, and leaves none behind if that fails. */
  final void form(Runnable startServers) {
    try {
      startServers.run();
      awaitHealthy();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  final RedisServer addServer(RedisServer.Kind kind, String... config) {
    List<String> settings = peerUser();
    Collections.addAll(settings, "--masteruser", PEER, "--masterauth", peerPassword);
    Collections.addAll(settings, "--repl-diskless-sync-delay", "0");
    Collections.addAll(settings, "--repl-ping-replica-period", "1");
    Collections.addAll(settings, config);
    RedisServer server = RedisServer.start(kind, ownClocks, settings.toArray(String[]::new));
    servers.add(server);
    return server;
  }

  final List<String> peerUser() {
    return new ArrayList<>(List.of("--user", PEER, "on", ">" + peerPassword, "~*", "&*", "+@all"));
  }

  final boolean isIsolated(RedisServer server) {
    return isolated.contains(server);
  }

  final RedisServer serverAt(String port) {
    return servers.stream().filter(server -> portOf(server).equals(port)).findFirst().orElseThrow();
  }

  final void requirePrimary(RedisServer server) {
    if (!primaries().contains(server)) {
      throw new IllegalArgumentException(server.uri() + " is not a primary");
    }
  }

  static String portOf(RedisServer server) {
    return String.valueOf(server.port());
  }

  static boolean follows(RedisServer replica, RedisServer primary) {
    return replica.info("master_port").equals(portOf(primary))
        && replica.info("master_link_status").equals("up");
  }

  /** An error counts as "not yet": servers that change roles refuse commands and drop clients. */
  static void await(String what, BooleanSupplier condition) {
    long beganNanos = System.nanoTime();
    JedisException last = null;
    while (System.nanoTime() - beganNanos < PATIENCE.toNanos()) {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
      } catch (JedisException e) {
        last = e;
      }
      LockSupport.parkNanos(50_000_000);
    }
    throw new IllegalStateException("waited " + PATIENCE.toSeconds() + " s for " + what, last);
  }
}
