package dev.baton.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerClockTest {
  @Test
  void stepsAddUpAtOnceAndOutlastARestart() {
    assumeTrue(RedisServer.supportsClockSteps(), "no libfaketime");
    try (RedisServer redis = RedisServer.startWithOwnClock()) {
      assertAhead(redis, 0);
      redis.stepClock(Duration.ofMillis(-300));
      assertAhead(redis, -300);
      redis.stepClock(Duration.ofHours(1));
      assertAhead(redis, 3_599_700);
      redis.kill();
      redis.stepClock(Duration.ofHours(-2));
      redis.restart();
      assertAhead(redis, -3_600_300);
    }
  }

  @Test
  void eachServerOfAnEndpointHasItsOwnClock() {
    assumeTrue(RedisServer.supportsClockSteps(), "no libfaketime");
    try (MovingEndpoint redis = MovingEndpoint.startWithOwnClocks()) {
      redis.replica().stepClock(Duration.ofSeconds(5));
      assertAhead(redis.primary(), 0);
      assertAhead(redis.replica(), 5_000);
    }
  }

  @Test
  void anOrdinaryServerRefusesAStep() {
    try (RedisServer redis = RedisServer.start()) {
      assertThatThrownBy(() -> redis.stepClock(Duration.ofSeconds(1)))
          .hasMessageContaining("own clock");
    }
  }

  @Test
  void aNamedLibraryThatIsMissingIsNotReplaced() {
    assertThat(ServerClock.findLibrary(Map.of("LIBFAKETIME", "no-such-file"))).isEmpty();
  }

  private static void assertAhead(RedisServer redis, long millis) {
    long before = System.currentTimeMillis();
    List<String> time = redis.list("TIME");
    long after = System.currentTimeMillis();
    long seen = Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    assertThat(seen - millis).isBetween(before - 1, after + 1);
    assertThat(redis.clockOffset()).isEqualTo(Duration.ofMillis(millis));
  }
}
