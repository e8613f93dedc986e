package dev.baton.engine.lane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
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
 * Keeps one {@link Inbox} on each node that serves a shard. A Cluster would pass messages on to any
 * node, but its bus can hold one back for tens of milliseconds.
 */
public final class Inboxes implements AutoCloseable {
  private record Post(Address node, List<Integer> shards) {}

  private final Connector connector;
  private final Router router;
  private final Timing timing;
  private final Threads threads;
  private final IntFunction<String> channelOfShard;
  private final String channelOfAll;
  private final Consumer<byte[]> listener;
  private final Map<Post, Inbox> open = new HashMap<>();
  private boolean closed;

  /** What a shard should know of its inbox. */
  @FunctionalInterface
  public interface Status {
    /** {@code echoes} is true for one shard of each inbox, whose heartbeats keep it tested. */
    void of(int shard, boolean listening, boolean echoes);
  }

  public Inboxes(
      Connector connector,
      Router router,
      Timing timing,
      Threads threads,
      IntFunction<String> channelOfShard,
      String channelOfAll,
      Consumer<byte[]> listener) {
    this.connector = connector;
    this.router = router;
    this.timing = timing;
    this.threads = threads;
    this.channelOfShard = channelOfShard;
    this.channelOfAll = channelOfAll;
    this.listener = listener;
  }

  /** Follows the first {@code shards} shards to their nodes, and reports on each. */
  public void tick(long now, int shards, Status status) {
    follow(shards)
        .forEach(
            (post, inbox) -> {
              inbox.tick(now);
              for (int shard : post.shards) {
                status.of(shard, inbox.isListening(), shard == post.shards.get(0));
              }
            });
  }

  private synchronized Map<Post, Inbox> follow(int shards) {
    Map<Address, List<Integer>> byNode = new HashMap<>();
    for (int shard = 0; shard < shards && !closed; shard++) {
      byNode.computeIfAbsent(router.laneOf(shard).node, node -> new ArrayList<>()).add(shard);
    }
    for (Post post : List.copyOf(open.keySet())) {
      if (!post.shards.equals(byNode.get(post.node))) {
        threads.internal(requireNonNull(open.remove(post))::close);
      }
    }
    byNode.forEach((node, served) -> open.computeIfAbsent(new Post(node, served), this::start));
    return Map.copyOf(open);
  }

  private Inbox start(Post post) {
    byte[][] channels =
        Stream.concat(Stream.of(channelOfAll), post.shards.stream().map(channelOfShard::apply))
            .map(channel -> channel.getBytes(UTF_8))
            .toArray(byte[][]::new);
    Inbox inbox = new Inbox(connector, post.node, timing, threads, channels, listener);
    inbox.start();
    return inbox;
  }

  @Override
  public void close() {
    List<Inbox> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(open.values());
      open.clear();
    }
    all.forEach(Inbox::close);
  }
}
