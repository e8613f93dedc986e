package dev.baton.engine.bridge;

import dev.baton.engine.command.AnySlotBatcher;
import dev.baton.engine.lock.HoldLease;
import dev.baton.engine.lock.LockWait;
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
  public LockWait.@Nullable Factory waitsFor(LockOptions options, HoldLease.Factory leases) {
    Bridge bridge = options.bridge().orElse(defaultBridge);
    if (bridge == null) {
      return null;
    }
    return (spec, waitNanos, downgraded) ->
        new BridgedWait(
            scheduler,
            waitNanos,
            () -> new BridgeKey(leases.newLease(spec, downgraded), bridge, batcher, scheduler));
  }
}
