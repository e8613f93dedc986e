package dev.baton.chaos;

import java.util.HashMap;
import java.util.Map;

/**
 * The time, faults, holds and IDs that a run has to reach. Topologies that heal faster contribute
 * more.
 */
final class Quota {
  private static final int IDS_PER_HOLD = 100;

  private record Share(long faults, long holds, long ids) {}

  private final long startNanos = System.nanoTime();
  private final Options options;
  private final Map<Topology, Share> shares = new HashMap<>();

  Quota(Options options) {
    this.options = options;
  }

  /** Notes how far a trial has got. None may stop before half of an even share of the faults. */
  synchronized boolean isMet(Topology topology, Trial trial) {
    shares.put(topology, new Share(trial.faults(), trial.holds(), trial.ids()));
    return System.nanoTime() - startNanos >= options.soak().toNanos()
        && 2L * trial.faults() * options.topologies().size() >= options.faults()
        && shares.values().stream().mapToLong(Share::faults).sum() >= options.faults()
        && shares.values().stream().mapToLong(Share::holds).sum() >= options.holds()
        && shares.values().stream().mapToLong(Share::ids).sum() >= IDS_PER_HOLD * options.holds();
  }
}
