package dev.baton.engine.topology;

import dev.baton.redis.Address;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Decides for a Cluster with one primary, which would be a majority by itself. Its replicas are
 * asked too, since one may have taken over. Of two nodes that claim the slots the higher config
 * epoch wins, as in the Cluster itself, and the loser is not believed again if the winner falls
 * silent.
 */
final class SolePrimary {

  private final Set<Vote.Claim> deposed = new HashSet<>();

  /**
   * @param cast the answers to this round's question
   * @param recent those, and any that came late or in earlier rounds
   * @param asked everyone to whom the question went
   */
  Map<Integer, Address> elect(Collection<Vote> cast, Collection<Vote> recent, Set<Address> asked) {
    for (Vote vote : recent) {
      if (recent.stream().anyMatch(rival -> outranks(rival, vote))) {
        deposed.add(vote.claim());
      }
    }
    Set<Map<Integer, Address>> standing = new HashSet<>();
    for (Vote vote : cast) {
      if (!deposed.contains(vote.claim()) && asked.containsAll(vote.others())) {
        standing.add(vote.primaries());
      }
    }
    return standing.size() == 1 ? standing.iterator().next() : Map.of();
  }

  /** Epochs compare only within one Cluster, and one that is made anew starts low. */
  private static boolean outranks(Vote one, Vote other) {
    return one.claim() != null
        && other.claim() != null
        && one.claim().configEpoch() > other.claim().configEpoch()
        && one.nodeIds().contains(other.claim().nodeId());
  }
}
