package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testkit.RedisServer;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** The client's state machine and the table's script, through many orders of events. */
class EventOrderTest {
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 0);
  private static final int SEEDS = Integer.getInteger("seeds", 150);

  /** The parts of the rule that ends a recovery early: each is some Lua, and that without it. */
  enum Protection {
    SPONSOR("elseif #waiting == #all then", "elseif true then", "two holders"),
    EVERY_ROSTER(
        "if not indexOf(merged, version, VERSION_SIZE) then",
        "if vouchers == 0 then",
        "two holders"),
    VOUCHER("vouchers > 0 and awaited == ''", "awaited == ''", "two holders"),
    SEQUENCE_FLOOR("ceilingAt(recoveredAt)", "0", "repeated IDs");

    final String lua;
    final String without;
    final String violation;

    Protection(String lua, String without, String violation) {
      this.lua = lua;
      this.without = without;
      this.violation = violation;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noOrderGivesTwoHoldersOrALowerTokenOrLeavesAnythingBehind(boolean churns) throws Exception {
    assertThat(holdsGranted(SEEDS, false, churns, UnaryOperator.identity()))
        .isGreaterThan(5 * SEEDS);
  }

  @Test
  void withoutRecoverySomeOrderGivesTwoHolders() {
    assertThatThrownBy(() -> holdsGranted(SEEDS, true, false, UnaryOperator.identity()))
        .rootCause()
        .hasMessageContaining("two holders");
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void everyPartOfTheEarlyEndIsNeeded(Protection part) {
    assertThatThrownBy(
            () -> holdsGranted(400, false, true, lua -> lua.replace(part.lua, part.without)))
        .rootCause()
        .hasMessageContaining(part.violation);
  }

  private static int holdsGranted(
      int seeds, boolean skipRecovery, boolean churns, UnaryOperator<String> change)
      throws ReflectiveOperationException {
    int holds = 0;
    try (RedisServer server = RedisServer.start();
        Jedis jedis = new Jedis("127.0.0.1", server.port())) {
      @SuppressWarnings("unchecked") // That loader's Simulation is another class than this one's.
      var simulation =
          (ToIntFunction<Integer>)
              new AllocationFaults()
                  .loadClass(Simulation.class.getName())
                  .getMethod("on", Jedis.class, boolean.class, boolean.class, UnaryOperator.class)
                  .invoke(null, jedis, skipRecovery, churns, change);
      for (int seed = FIRST_SEED; seed < FIRST_SEED + seeds; seed++) {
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
