package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.state.Hold;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The promises that a {@link Simulation} has to keep at every step. */
final class Checker {
  private final Set<Hold> seenHeld = new HashSet<>();
  private final Set<Hold> seenEnded = new HashSet<>();
  private final Map<List<Object>, Long> highestTokens = new HashMap<>();
  private final TreeMap<Long, Long> blockEnds = new TreeMap<>();

  /**
   * Whether Redis has lost data under a clock that is not true. Stamps then rise only for a client
   * that has seen the earlier ones.
   */
  boolean mayHaveLostTime;

  int holds() {
    return seenHeld.size();
  }

  void check(List<Simulation.Caller> callers) {
    Map<ByteBuffer, Long> weights = new HashMap<>();
    for (Simulation.Caller caller : callers) {
      Hold hold = caller.hold;
      if (!caller.table.isHeld(hold)) {
        if (seenHeld.contains(hold)) {
          seenEnded.add(hold);
        }
        continue;
      }
      ByteBuffer field = ByteBuffer.wrap(hold.spec.key());
      if (weights.merge(field, (long) hold.spec.weight(), Long::sum) > hold.spec.capacity()) {
        throw new AssertionError("two holders of " + hold.spec);
      } else if (seenEnded.contains(hold)) {
        throw new AssertionError("a hold of " + hold.spec + " came back");
      }
      if (seenHeld.add(hold) && hold.spec.weight() == hold.spec.capacity()) {
        checkToken(List.of(field, caller.table), hold);
        if (!mayHaveLostTime) {
          checkToken(List.of(field), hold);
        }
      }
    }
  }

  private void checkToken(List<Object> scope, Hold hold) {
    assertThat(hold.token()).as("token").isGreaterThan(highestTokens.getOrDefault(scope, 0L));
    highestTokens.put(scope, hold.token());
  }

  /** A block of a sequence. */
  void issued(long first, long end) {
    if (first < end && !mayHaveLostTime) {
      Map.Entry<Long, Long> below = blockEnds.lowerEntry(end);
      assertThat(below == null ? 0 : below.getValue())
          .as("repeated IDs")
          .isLessThanOrEqualTo(first);
      blockEnds.put(first, end);
    }
  }
}
