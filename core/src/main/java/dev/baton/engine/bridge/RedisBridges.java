package dev.baton.engine.bridge;

import dev.baton.engine.command.AnySlotBatcher;
import dev.baton.engine.lock.LockWait;
import dev.baton.engine.lock.QueueWait;
import dev.baton.engine.lock.StoreLocks;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.topology.Router;
import dev.baton.lock.Bridge;
import dev.baton.lock.LockOptions;
import org.jspecify.annotations.Nullable;

/** The bridges of one Baton. */
public record RedisBridges(
    @Nullable Bridge defaultBridge, AnySlotBatcher batcher, Scheduler scheduler)
    implements StoreLocks.Bridges {
  public RedisBridges(@Nullable Bridge defaultBridge, Router router, Timing timing) {
    this(defaultBridge, new AnySlotBatcher(router, BridgeKey.SCRIPT, timing), router.scheduler);
  }

  @Override
  public LockWait.@Nullable Factory<BridgedWait> waitsFor(
      LockOptions options, LockWait.Factory<QueueWait> plain) {
    Bridge bridge = options.bridge().orElse(defaultBridge);
    if (bridge == null) {
      return null;
    }
    return (spec, waitNanos, holdings) ->
        new BridgedWait(
            scheduler,
            waitNanos,
            nanos -> plain.newWait(spec, nanos, holdings),
            lease -> new BridgeKey(lease, bridge, batcher, scheduler));
  }
}
