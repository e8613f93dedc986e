package dev.baton.engine.lane;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.redis.Address;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Delivers parcels whose keys are not Baton's own, and so may lie in any slot.
 *
 * <p>On a Cluster they go one to a call and follow MOVED. They have connections of their own, so a
 * dead node that has such a key holds up no heartbeat.
 */
public final class Forwarder {
  private final Router router;
  private final Script script;

  /** Null on a Cluster. */
  private final @Nullable Courier only;

  private final Map<Address, Courier> couriers = new ConcurrentHashMap<>();
  private final Map<Integer, Address> nodeOfSlot = new ConcurrentHashMap<>();

  public Forwarder(Router router, Script script, Timing timing, Threads threads) {
    this.router = router;
    this.script = script;
    this.only = router.isCluster() ? null : new Courier(router, 0, script);
    if (only == null) {
      threads.every(timing.pollNanos(), this::leaveFailingNodes);
    }
  }

  /** Neither blocks nor throws: a failure becomes the parcel's answer. */
  public void send(Parcel parcel) {
    try {
      courierOf(parcel.key).send(parcel, Effort.POST);
    } catch (BatonException | IllegalStateException e) {
      parcel.answer.completeExceptionally(e);
    }
  }

  /** The exception for a caller who got no answer about this key. */
  public RedisUnavailableException unavailable(byte[] key, String what) {
    return courierOf(key).route.unavailable(what);
  }

  private Courier courierOf(byte[] key) {
    if (only != null) {
      return only;
    }
    int slot = Slots.slotOf(key);
    Address known = nodeOfSlot.get(slot);
    // Slots are dealt out in ranges, so the shard nearest to a slot is the best guess.
    Address node = known != null ? known : router.laneOf(Slots.shardNear(slot)).node;
    return couriers.computeIfAbsent(node, at -> new Courier(router, at, script, this::moved));
  }

  private void moved(Parcel parcel, Address node) {
    nodeOfSlot.put(Slots.slotOf(parcel.key), node);
    send(parcel);
  }

  /** A dead node names no successor, so its parcels start again from one that the router knows. */
  private void leaveFailingNodes() {
    long now = System.nanoTime();
    couriers.forEach(
        (node, courier) -> {
          if (courier.route.downNanos(now) > 0) {
            for (Parcel parcel : courier.takeBack()) {
              nodeOfSlot.remove(Slots.slotOf(parcel.key), node);
              if (!parcel.answer.isDone()) {
                send(parcel);
              }
            }
          }
        });
  }
}
