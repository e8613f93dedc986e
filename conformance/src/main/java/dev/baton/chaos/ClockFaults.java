package dev.baton.chaos;

import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Steps of a server's wall clock. A step stays, so later faults meet servers that disagree.
 *
 * <p>Two cases are outside the guarantee, and do not occur. No clock is set back and then forward
 * within a heartbeat. And Redis never loses its data before the workers have had a heartbeat's time
 * to see a step, while no round puts all of them out of action.
 */
final class ClockFaults {
  /** A third of the lease, and some time for the request to arrive. */
  private static final Duration HEARTBEAT = tenthsOfALease(4);

  /** Keeps the date of daily numbers, for which a run starts at noon. */
  private static final Duration MAX_OFFSET = Duration.ofHours(2);

  /** A Cluster node checks on its peers every 100 ms, and only then may take them for dead. */
  private static final Duration CLUSTER_REACTION = Duration.ofMillis(200);

  private static final List<Duration> SIZES =
      List.of(
          tenthsOfALease(3),
          tenthsOfALease(7),
          tenthsOfALease(15),
          tenthsOfALease(50),
          Duration.ofMinutes(1),
          Duration.ofHours(1));

  private enum Direction {
    FORWARD,
    BACK;

    static Direction any(Random random) {
      return random.nextBoolean() ? FORWARD : BACK;
    }
  }

  private final ReplicatedRedis redis;
  private final ServerFaults servers;
  private final Consumer<RedisServer> replace;

  /** The highest offset that each running server has had in this round. */
  private final Map<RedisServer, Duration> highestOffsets = new HashMap<>();

  private boolean stepped;
  private long lastStepNanos;

  /** {@code replace} kills a primary, and sees to it that one of its replicas is promoted. */
  ClockFaults(ReplicatedRedis redis, Consumer<RedisServer> replace) {
    this.redis = redis;
    this.servers = new ServerFaults(redis);
    this.replace = replace;
  }

  /** None, unless the servers have their own clocks. All expire keys, which would hide a leak. */
  List<Fault> all() {
    if (!redis.hasOwnClocks()) {
      return List.of();
    }
    return List.of(
        new Fault("clock stepped forward", random -> stepPrimary(Direction.FORWARD, random), true),
        new Fault("clock stepped back", random -> stepPrimary(Direction.BACK, random), true),
        new Fault("clock stepped and corrected", this::stepAndCorrect, true),
        new Fault("clock stepped, then a failover", this::stepAndFailOver, true),
        new Fault("clock stepped in a restart, empty", this::stepInRestart, true));
  }

  /** Readies the clocks for the next round. */
  void restore() throws InterruptedException {
    if (!stepped) {
      return;
    }
    Thread.sleep(HEARTBEAT.toMillis());
    if (redis instanceof RedisCluster && undoStepsBack()) {
      Thread.sleep(HEARTBEAT.toMillis());
    }
    highestOffsets.clear();
    stepped = false;
  }

  /** A Cluster node neither pings, votes nor stands until its clock is past its last reading. */
  private boolean undoStepsBack() {
    boolean any = false;
    for (Map.Entry<RedisServer, Duration> highest : highestOffsets.entrySet()) {
      Duration behind = highest.getValue().minus(highest.getKey().clockOffset());
      highest.getKey().stepClock(behind);
      any |= !behind.isZero();
    }
    return any;
  }

  private Fault.Repair stepPrimary(Direction direction, Random random) {
    RedisServer primary = Fault.pick(redis.primaries(), random);
    step(primary, size(primary, direction, random));
    return this::awaitUsable;
  }

  private Fault.Repair stepAndCorrect(Random random) {
    RedisServer primary = Fault.pick(redis.primaries(), random);
    Duration by = size(primary, Direction.any(random), random);
    step(primary, by);
    return () -> {
      if (by.isNegative()) {
        sleepUntilStepIsOlderThan(HEARTBEAT);
      }
      step(primary, by.negated());
      awaitUsable();
    };
  }

  private Fault.Repair stepAndFailOver(Random random) {
    RedisServer primary = Fault.pick(redis.primaries(), random);
    Direction direction = Direction.any(random);
    for (RedisServer replica : redis.replicas()) {
      if (replica.info("master_port").equals(String.valueOf(primary.port()))) {
        step(replica, size(replica, direction, random));
      }
    }
    replace.accept(primary);
    return () -> servers.awaitUsable(() -> !redis.primaries().contains(primary));
  }

  private Fault.Repair stepInRestart(Random random) {
    RedisServer primary = Fault.pick(redis.primaries(), random);
    ServerFaults.deleteSnapshot(primary);
    primary.kill();
    step(primary, size(primary, Direction.any(random), random));
    highestOffsets.remove(primary);
    primary.restart();
    return this::awaitUsable;
  }

  private void step(RedisServer server, Duration by) {
    highestOffsets.putIfAbsent(server, server.clockOffset());
    server.stepClock(by);
    highestOffsets.merge(server, server.clockOffset(), (a, b) -> a.compareTo(b) > 0 ? a : b);
    lastStepNanos = System.nanoTime();
    stepped = true;
  }

  private static Duration size(RedisServer server, Direction direction, Random random) {
    List<Duration> steps =
        SIZES.stream().map(size -> direction == Direction.BACK ? size.negated() : size).toList();
    List<Duration> fitting =
        steps.stream()
            .filter(step -> server.clockOffset().plus(step).abs().compareTo(MAX_OFFSET) <= 0)
            .toList();
    return fitting.isEmpty() ? steps.get(0) : Fault.pick(fitting, random);
  }

  private void awaitUsable() throws InterruptedException {
    if (redis instanceof RedisCluster) {
      sleepUntilStepIsOlderThan(CLUSTER_REACTION);
    }
    servers.awaitUsable(() -> true);
  }

  private void sleepUntilStepIsOlderThan(Duration age) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(lastStepNanos + age.toNanos() - System.nanoTime());
  }

  private static Duration tenthsOfALease(int tenths) {
    return Plan.LEASE.multipliedBy(tenths).dividedBy(10);
  }
}
