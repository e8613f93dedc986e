package dev.baton.engine.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.engine.runtime.Timing;
import dev.baton.engine.topology.Router;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Keeps one {@link Subscriber} on each node that serves a shard. A Cluster would pass messages on
 * to any node, but its bus can hold one back for tens of milliseconds.
 */
public final class Subscribers implements AutoCloseable {
  private record Assignment(Address node, List<Integer> shards) {}

  private final Connector connector;
  private final Router router;
  private final Timing timing;
  private final IntFunction<String> channelOfShard;
  private final String broadcastChannel;
  private final Consumer<byte[]> listener;
  private final Map<Assignment, Subscriber> open = new HashMap<>();
  private boolean closed;

  /** What a shard should know of its subscription. */
  @FunctionalInterface
  public interface Status {
    /** {@code echoes} is true for one shard of each subscriber, whose heartbeats keep it tested. */
    void of(int shard, boolean listening, boolean echoes);
  }

  public Subscribers(
      Connector connector,
      Router router,
      Timing timing,
      IntFunction<String> channelOfShard,
      String broadcastChannel,
      Consumer<byte[]> listener) {
    this.connector = connector;
    this.router = router;
    this.timing = timing;
    this.channelOfShard = channelOfShard;
    this.broadcastChannel = broadcastChannel;
    this.listener = listener;
  }

  /** Follows the first {@code shards} shards to their nodes, and reports on each. */
  public void tick(int shards, Status status) {
    follow(shards)
        .forEach(
            (assignment, subscriber) -> {
              subscriber.tick(router.scheduler.now());
              for (int shard : assignment.shards) {
                status.of(shard, subscriber.isListening(), shard == assignment.shards.get(0));
              }
            });
  }

  private synchronized Map<Assignment, Subscriber> follow(int shards) {
    Map<Address, List<Integer>> byNode = new HashMap<>();
    for (int shard = 0; shard < shards && !closed; shard++) {
      byNode.computeIfAbsent(router.nodeOf(shard), node -> new ArrayList<>()).add(shard);
    }
    for (Assignment assignment : List.copyOf(open.keySet())) {
      if (!assignment.shards.equals(byNode.get(assignment.node))) {
        router.scheduler.internal(requireNonNull(open.remove(assignment))::close);
      }
    }
    byNode.forEach(
        (node, served) -> open.computeIfAbsent(new Assignment(node, served), this::start));
    return Map.copyOf(open);
  }

  private Subscriber start(Assignment assignment) {
    byte[][] channels =
        Stream.concat(
                Stream.of(broadcastChannel), assignment.shards.stream().map(channelOfShard::apply))
            .map(channel -> channel.getBytes(UTF_8))
            .toArray(byte[][]::new);
    Subscriber subscriber =
        new Subscriber(connector, assignment.node, timing, router.scheduler, channels, listener);
    subscriber.start();
    return subscriber;
  }

  @Override
  public void close() {
    List<Subscriber> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(open.values());
      open.clear();
    }
    all.forEach(Subscriber::close);
  }
}
