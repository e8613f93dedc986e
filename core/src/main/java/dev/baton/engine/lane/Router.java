package dev.baton.engine.lane;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Backlog;
import dev.baton.engine.Futures;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which node serves each shard, and keeps a lane to it. One thread consults a {@link Witness}
 * after heartbeats and failures. That both finds a new primary and confirms the present one.
 */
public final class Router implements AutoCloseable {
  static final Duration DIAL_TIMEOUT = Duration.ofSeconds(1);

  /** Generous, since the first connection also loads the client library. */
  static final Duration FIRST_DIAL_TIMEOUT = Duration.ofSeconds(3);

  private final Connector connector;
  private final Timing timing;
  final Threads threads;
  final Backlog parcels = new Backlog();
  private final Map<Address, Lane> lanes = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<@Nullable Lane> laneOfShard =
      new AtomicReferenceArray<>(Slots.SHARDS);
  private final List<Route> routes = new CopyOnWriteArrayList<>();
  private final Map<Route, Lane> sideLanes = new ConcurrentHashMap<>();
  private final Thread watcher = Threads.daemon("watch", this::watch);

  private @Nullable Witness witness;
  private boolean cluster;
  private volatile @Nullable BatonException doubt;
  private volatile boolean closed;

  public Router(Connector connector, Timing timing, Threads threads) {
    this.connector = connector;
    this.timing = timing;
    this.threads = threads;
  }

  /**
   * Finds out what the connector leads to, or throws what stood in the way.
   *
   * @param replicas how many replicas a heartbeat has to reach, behind a plain endpoint
   */
  public void connect(int replicas) {
    Link link = connector.sentinelMaster() == null ? dialFirstSeed() : null;
    cluster = link != null && link.cluster;
    if (link == null || cluster) {
      if (link != null) {
        link.close();
      }
      awaitMajority(replicas);
    } else {
      HostLookup lookup = new HostLookup(link.dialled(), timing);
      boolean undisclosed = link.node.equals(Address.UNDISCLOSED);
      Lane lane = openLane(link.node, lookup::address, link);
      for (int shard = 0; shard < Slots.SHARDS; shard++) {
        laneOfShard.set(shard, lane);
      }
      if (connector.seeds().size() > 1) {
        throw new BatonException(
            "Redis at "
                + link.node
                + " is not part of a Cluster, so give one host only;"
                + " for Sentinels, use redis-sentinel://");
      }
      EndpointProbe probe = new EndpointProbe(connector, lane, link, timing.replyTimeout());
      witness =
          replicas > 0
              ? new ReplicaWitness(probe, lookup, lane, replicas, timing.replyTimeout())
              : new DialWitness(probe, lookup, undisclosed);
    }
    watcher.start();
  }

  private Link dialFirstSeed() {
    BatonException first = null;
    for (Address seed : connector.seeds()) {
      try {
        return Link.open(connector, seed, FIRST_DIAL_TIMEOUT);
      } catch (IOException e) {
        first = first == null ? Failures.explain(seed, e) : first;
      }
    }
    throw requireNonNull(first);
  }

  private void awaitMajority(int replicas) {
    if (replicas > 0) {
      throw new BatonException(
          "leave replicas() out: it is for a plain endpoint, and here Baton can ask a majority");
    }
    if (connector.seeds().contains(Address.UNDISCLOSED)) {
      throw new BatonException(
          "the application's client leads to one node of a Cluster; give Baton a Cluster client");
    }
    Quorum quorum = new Quorum(connector, timing, threads);
    witness = quorum;
    long deadlineNanos = System.nanoTime() + FIRST_DIAL_TIMEOUT.plusSeconds(1).toNanos();
    while (true) {
      try {
        quorum.examine(List.of(), this::assign);
        return;
      } catch (BatonException e) {
        if (System.nanoTime() - deadlineNanos > 0) {
          throw e;
        }
        LockSupport.parkNanos(Timing.TICK_NANOS);
      }
    }
  }

  /** How many shards a new namespace should have. */
  public int shardsWanted() {
    return cluster ? Slots.SHARDS : 1;
  }

  /** Says that a source has a {@link Beat} to be taken. */
  public void consultWitness() {
    LockSupport.unpark(watcher);
  }

  public Route route(int shard, Source source) {
    Route route = new Route(this, () -> laneOf(shard), source);
    routes.add(route);
    return route;
  }

  /** A route to one node, on a lane of its own. After a failure, only its source retries it. */
  Route sideRoute(Address node, Source source) {
    Lane lane = new Lane(node, () -> node, null, connector, timing, threads);
    Route route = new Route(this, () -> lane, source);
    sideLanes.put(route, lane);
    lane.start();
    if (closed) {
      closeSideLanes();
    }
    return route;
  }

  private void closeSideLanes() {
    sideLanes.keySet().forEach(route -> route.source.routerClosed());
    sideLanes.values().forEach(Lane::close);
  }

  /** The nodes that serve the shards. */
  public Set<Address> primaries() {
    return IntStream.range(0, Slots.SHARDS)
        .mapToObj(shard -> laneOf(shard).node)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  public boolean isCluster() {
    return cluster;
  }

  Lane laneOf(int shard) {
    return requireNonNull(laneOfShard.get(shard));
  }

  /** Why the witness could not answer when last asked. */
  @Nullable BatonException doubt() {
    return doubt;
  }

  private void watch() {
    Witness witness = requireNonNull(this.witness);
    while (!closed) {
      try {
        if (consult(witness)) {
          // Beats that come meanwhile share the next question.
          Futures.pause(timing.pollNanos() / 4);
          continue;
        }
      } catch (Throwable e) {
        // A full heap. The heartbeats that were taken are sent again.
      }
      LockSupport.parkNanos(timing.pollNanos());
    }
    witness.close();
    lanes.values().forEach(Lane::close);
  }

  /** Returns whether there was anything to ask. */
  private boolean consult(Witness witness) {
    List<Beat> beats =
        routes.stream().map(route -> route.source.takeBeat()).filter(Objects::nonNull).toList();
    if (beats.isEmpty() && !isTroubled(System.nanoTime())) {
      return false;
    }
    try {
      witness.examine(beats, this::assign);
      doubt = null;
    } catch (BatonException e) {
      doubt = e;
    } catch (RuntimeException e) {
      doubt = new RedisUnavailableException("could not ask who the primary is", e);
    }
    closeUnusedLanes();
    return true;
  }

  private boolean isTroubled(long now) {
    return routes.stream().anyMatch(route -> route.downNanos(now) > 0);
  }

  private void assign(Address node, int shard) {
    Lane lane = lanes.get(node);
    lane = lane == null ? openLane(node, () -> node, null) : lane;
    if (laneOfShard.getAndSet(shard, lane) != lane) {
      routes.forEach(route -> route.send(Effort.POST));
    }
  }

  private Lane openLane(Address node, Supplier<Address> address, @Nullable Link link) {
    Lane lane = new Lane(node, address, link, connector, timing, threads);
    lane.start();
    lanes.put(node, lane);
    return lane;
  }

  private void closeUnusedLanes() {
    List<Lane> unused = new ArrayList<>(lanes.values());
    for (int shard = 0; shard < Slots.SHARDS; shard++) {
      unused.remove(laneOf(shard));
    }
    lanes.values().removeAll(unused);
    unused.forEach(Lane::close);
  }

  public void tick(long now) {
    if (isTroubled(now)) {
      consultWitness();
    }
    routes.forEach(Route::tick);
    lanes.values().forEach(lane -> lane.tick(now));
    sideLanes.values().forEach(lane -> lane.tick(now));
  }

  @Override
  public void close() {
    closed = true;
    routes.forEach(route -> route.source.routerClosed());
    closeSideLanes();
    watcher.interrupt();
    if (witness != null) {
      witness.close();
    }
    lanes.values().forEach(Lane::close);
  }
}
