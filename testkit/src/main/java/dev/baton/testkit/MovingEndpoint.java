package dev.baton.testkit;

import dev.baton.testkit.RedisServer.Kind;
import java.util.List;

/**
 * One address in front of a primary and its replica, as a managed Redis has. To make the replica
 * lag, {@link #isolate} either server.
 */
public final class MovingEndpoint extends ReplicatedRedis {
  private final FaultProxy network;
  private volatile RedisServer primary;

  private MovingEndpoint(boolean ownClocks) {
    super(ownClocks);
    primary = addServer(Kind.PLAIN);
    network = FaultProxy.to(primary.port());
  }

  /** Starts both servers and waits until the replica follows. */
  public static MovingEndpoint start() {
    return start(false);
  }

  /** Like {@link #start()}, and both servers can {@link RedisServer#stepClock}. */
  public static MovingEndpoint startWithOwnClocks() {
    return start(true);
  }

  private static MovingEndpoint start(boolean ownClocks) {
    MovingEndpoint redis = new MovingEndpoint(ownClocks);
    redis.form(() -> redis.addServer(Kind.PLAIN));
    return redis;
  }

  @Override
  public String uri() {
    return network.uri();
  }

  /** The proxy that is the endpoint. */
  public FaultProxy network() {
    return network;
  }

  public RedisServer primary() {
    return primary;
  }

  public RedisServer replica() {
    return replicas().get(0);
  }

  @Override
  public List<RedisServer> primaries() {
    return List.of(primary);
  }

  /**
   * Promotes the replica and leads new connections to it. Open ones stay with the old primary,
   * which goes on as if nothing had happened.
   *
   * @return the successor
   */
  public RedisServer promote() {
    RedisServer successor = replica();
    successor.command("REPLICAOF", "NO", "ONE");
    network.retarget(successor.port());
    primary = successor;
    return successor;
  }

  /** Like {@link #promote}, but first closes every connection to the old primary. */
  @Override
  public RedisServer failOver(RedisServer primary) {
    requirePrimary(primary);
    network.refuse();
    RedisServer successor = promote();
    network.heal();
    return successor;
  }

  /** Also ends the endpoint's faults, and makes a deposed primary the replica. */
  @Override
  public void heal() {
    super.heal();
    network.heal();
    follow();
  }

  @Override
  public void close() {
    network.close();
    super.close();
  }

  @Override
  boolean settle() {
    follow();
    return follows(replica(), primary);
  }

  private void follow() {
    RedisServer replica = replica();
    if (!replica.info("master_port").equals(portOf(primary))) {
      replica.command("REPLICAOF", Loopback.HOST, portOf(primary));
      replica.command("CLIENT", "KILL", "TYPE", "normal");
      replica.command("CLIENT", "KILL", "TYPE", "pubsub");
    }
  }
}
