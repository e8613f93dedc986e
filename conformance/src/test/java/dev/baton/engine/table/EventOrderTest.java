package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testkit.RedisServer;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** The client's state machine and the table's script, through many orders of events. */
class EventOrderTest {
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 0);
  private static final int SEEDS = Integer.getInteger("seeds", 150);

  @Test
  void noOrderGivesTwoHoldersOrALowerTokenOrLeavesAnythingBehind() throws Exception {
    assertThat(holdsGranted(false)).isGreaterThan(10 * SEEDS);
  }

  @Test
  void withoutRecoverySomeOrderGivesTwoHolders() {
    assertThatThrownBy(() -> holdsGranted(true)).rootCause().hasMessageContaining("two holders");
  }

  private static int holdsGranted(boolean skipRecovery) throws ReflectiveOperationException {
    int holds = 0;
    try (RedisServer server = RedisServer.start();
        Jedis jedis = new Jedis("127.0.0.1", server.port())) {
      @SuppressWarnings("unchecked") // That loader's Simulation is another class than this one's.
      var simulation =
          (ToIntFunction<Integer>)
              new AllocationFaults()
                  .loadClass(Simulation.class.getName())
                  .getMethod("on", Jedis.class, boolean.class)
                  .invoke(null, jedis, skipRecovery);
      for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        try {
          holds += simulation.applyAsInt(seed);
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
        }
      }
    }
    return holds;
  }
}
