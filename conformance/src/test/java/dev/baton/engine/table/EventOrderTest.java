package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testkit.RedisServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** The client's state machine and the table's script, through thousands of orders of events. */
class EventOrderTest {
  private static final int SEEDS = Integer.getInteger("seeds", 2_000);

  @Test
  void noOrderGivesTwoHoldersOrALowerTokenOrLeavesAnythingBehind() throws IOException {
    assertThat(holdsGranted(false)).isGreaterThan(5 * SEEDS);
  }

  @Test
  void withoutRecoverySomeOrderGivesTwoHolders() {
    assertThatThrownBy(() -> holdsGranted(true)).rootCause().hasMessageContaining("two holders");
  }

  private static int holdsGranted(boolean skipRecovery) throws IOException {
    int holds = 0;
    try (RedisServer server = RedisServer.start();
        Jedis jedis = new Jedis("127.0.0.1", server.port())) {
      SteppedRedis redis = new SteppedRedis(jedis);
      for (int seed = 0; seed < SEEDS; seed++) {
        try {
          holds += new Simulation(redis, seed, skipRecovery).run(200);
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError("seed " + seed, e);
        }
      }
    }
    return holds;
  }
}
