package dev.baton.engine.lock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WaitGraphTest {
  /** The model lets each wait finish as soon as it fits, and a victim gives up what it holds. */
  @Test
  void victimsAreChosenExactlyWhileSomeWaitCanNeverEnd() {
    int deadlocks = 0;
    for (int seed = 0; seed < 3000; seed++) {
      List<WaitGraph.Wait> waits = randomWaits(new Random(seed));
      for (List<WaitGraph.Wait> stuck; ; deadlocks++) {
        stuck = neverEnding(waits);
        WaitGraph graph = new WaitGraph(waits);
        List<WaitGraph.Wait> victims =
            waits.stream().filter(wait -> !graph.deadlockEndedBy(wait).isEmpty()).toList();
        assertThat(victims.isEmpty()).as("seed %d", seed).isEqualTo(stuck.isEmpty());
        assertThat(victims).as("seed %d", seed).allMatch(stuck::contains);
        assertThat(victims.stream().flatMap(victim -> graph.deadlockEndedBy(victim).stream()))
            .doesNotHaveDuplicates();
        if (!waits.removeAll(victims)) {
          break;
        }
      }
    }
    assertThat(deadlocks).isGreaterThan(300);
  }

  private static List<WaitGraph.Wait> randomWaits(Random random) {
    int[] room = {1, 1, 1, 2, 3};
    int[] free = room.clone();
    List<WaitGraph.Wait> waits = new ArrayList<>();
    for (int caller = random.nextInt(7); caller >= 0; caller--) {
      Map<String, Long> held = new HashMap<>();
      for (int lock = 0; lock < room.length; lock++) {
        if (free[lock] > 0 && random.nextInt(3) == 0) {
          free[lock]--;
          held.put("lock" + lock, 1L);
        }
      }
      int wanted = random.nextInt(room.length);
      waits.add(
          new WaitGraph.Wait(
              "caller" + caller,
              0,
              random.nextInt(3),
              "",
              "lock" + wanted,
              room[wanted],
              1 + random.nextInt(room[wanted]),
              held));
    }
    return waits;
  }

  private static List<WaitGraph.Wait> neverEnding(List<WaitGraph.Wait> waits) {
    for (WaitGraph.Wait wait : waits) {
      long taken =
          waits.stream().mapToLong(other -> other.held().getOrDefault(wait.wanted(), 0L)).sum();
      if (taken + wait.weight() <= wait.capacity()) {
        return neverEnding(waits.stream().filter(other -> !other.equals(wait)).toList());
      }
    }
    return waits;
  }
}
