package dev.baton.engine.command;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.connection.Script;
import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.topology.Router;
import dev.baton.engine.topology.Slots;
import dev.baton.redis.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Sends commands whose keys are not Baton's own, and so may lie in any slot.
 *
 * <p>On a Cluster they go one to a call and follow MOVED. They have connections of their own, so a
 * dead node that has such a key holds up no heartbeat.
 */
public final class AnySlotBatcher {
  private final Router router;
  private final Script script;

  // Guarded by this. Without a Cluster there is one batcher, under no particular node.
  private final Map<Address, KeyBatcher> batchers = new HashMap<>();
  private final Map<Integer, Address> nodeOfSlot = new HashMap<>();

  public AnySlotBatcher(Router router, Script script, Timing timing) {
    this.router = router;
    this.script = script;
    router.scheduler.every(timing.pollNanos(), this::leaveFailingNodes);
    router.scheduler.every(timing.leaseNanos(), this::leaveDepartedNodes);
  }

  /** Neither blocks nor throws: a failure becomes the command's answer. */
  public void send(KeyCommand command) {
    try {
      synchronized (this) {
        batcherOf(command.key).send(command, SendMode.QUEUE);
      }
    } catch (BatonException | IllegalStateException e) {
      command.answer.completeExceptionally(e);
    }
  }

  /** The exception for a caller who got no answer about this key. */
  public RedisUnavailableException unavailable(byte[] key, String what) {
    return batcherOf(key).route.unavailable(what);
  }

  private synchronized KeyBatcher batcherOf(byte[] key) {
    if (!router.isCluster()) {
      return batchers.computeIfAbsent(
          Address.UNDISCLOSED, any -> new KeyBatcher(router, 0, script));
    }
    int slot = Slots.slotOf(key);
    // Slots are dealt out in ranges, so the shard nearest to a slot is the best guess.
    return batchers.computeIfAbsent(
        nodeOfSlot.getOrDefault(slot, router.nodeOf(Slots.shardNear(slot))),
        node ->
            new KeyBatcher(
                router.scheduler,
                new Backlog(),
                script,
                this::moved,
                source -> router.ownRoute(node, source)));
  }

  private void moved(KeyCommand command, Address node) {
    synchronized (this) {
      nodeOfSlot.put(Slots.slotOf(command.key), node);
    }
    send(command);
  }

  /** A dead node names no successor, so its commands start again from one that the router knows. */
  private void leaveFailingNodes() {
    List<KeyCommand> stranded = new ArrayList<>();
    synchronized (this) {
      batchers.forEach(
          (node, batcher) -> {
            if (router.isCluster() && batcher.route.downNanos(router.scheduler.now()) > 0) {
              nodeOfSlot.values().removeIf(node::equals);
              stranded.addAll(batcher.takeBack());
            }
          });
    }
    stranded.stream().filter(command -> !command.answer.isDone()).forEach(this::send);
  }

  private synchronized void leaveDepartedNodes() {
    for (Address node : List.copyOf(batchers.keySet())) {
      KeyBatcher batcher = requireNonNull(batchers.get(node));
      if (router.isCluster() && !router.primaries().contains(node) && batcher.isIdle()) {
        batchers.remove(node);
        nodeOfSlot.values().removeIf(node::equals);
        router.closeOwnRoute(batcher.route);
      }
    }
  }
}
