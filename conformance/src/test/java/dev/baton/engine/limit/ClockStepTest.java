package dev.baton.engine.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.limit.LimitCodec.Answer;
import dev.baton.limit.Rate;
import dev.baton.limit.Rate.Algorithm;
import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

class ClockStepTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final long SECOND_MICROS = 1_000_000;
  private static final long MINUTE_MICROS = 60 * SECOND_MICROS;
  private static final long HOUR_MICROS = 60 * MINUTE_MICROS;

  /** The script rounds a time to live up to a millisecond, and adds one. */
  private static final long ROUNDING_MICROS = 2_000;

  private record Admission(long realMicros, long permits) {}

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final Jedis jedis = new Jedis("127.0.0.1", server.port());
  private final SteppedLimit limit;

  ClockStepTest() throws IOException {
    limit = new SteppedLimit(jedis);
  }

  @ParameterizedTest
  @EnumSource
  void afterAStepBackARefusalOrAPeekStartsAWaitOfOnePeriod(Algorithm algorithm) {
    Rate rate = new Rate(algorithm, 1, MINUTE, 1);
    for (long step : List.of(1L, 5 * SECOND_MICROS, HOUR_MICROS)) {
      for (char verb : List.of(LimitCodec.TAKE, LimitCodec.PEEK)) {
        limit.forget();
        limit.take(1, rate);
        limit.nowMicros -= step;
        assertThat(retryMicros(limit.run(verb, 1, rate))).isEqualTo(MINUTE_MICROS);
        assertTimeToLive(MINUTE_MICROS);
        assertAllowedAfterExactly(MINUTE_MICROS, 1, rate);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStepBackNeitherGivesNorTakesPermits(Algorithm algorithm) {
    Rate rate = new Rate(algorithm, 10, MINUTE, 10);
    limit.take(6, rate);
    limit.nowMicros -= HOUR_MICROS;
    assertThat(limit.take(1, rate).remaining()).isEqualTo(3);
    limit.nowMicros -= HOUR_MICROS;
    assertThat(limit.run(LimitCodec.REFUND, 2, rate).remaining()).isEqualTo(5);
    assertThat(limit.timeToLiveMicros()).isLessThanOrEqualTo(MINUTE_MICROS + ROUNDING_MICROS);
  }

  @Test
  void aSlidingWindowKeepsTheGapsBetweenItsCalls() {
    Rate rate = Rate.slidingWindow(3, MINUTE);
    limit.take(1, rate);
    limit.nowMicros += 20 * SECOND_MICROS;
    limit.take(1, rate);
    limit.nowMicros += 30 * SECOND_MICROS;
    limit.take(1, rate);
    limit.nowMicros -= HOUR_MICROS;
    assertThat(retryMicros(limit.take(1, rate))).isEqualTo(10 * SECOND_MICROS);
    assertAllowedAfterExactly(10 * SECOND_MICROS, 1, rate);
    assertAllowedAfterExactly(20 * SECOND_MICROS, 1, rate);
    assertAllowedAfterExactly(30 * SECOND_MICROS, 1, rate);
  }

  @Test
  void aFractionOfAMicrosecondInTheFutureMovesBackToo() {
    Rate rate = Rate.of(3, Duration.ofSeconds(1));
    limit.take(3, rate);
    limit.nowMicros += 333_334;
    limit.take(1, rate);
    limit.nowMicros -= 1;
    assertThat(retryMicros(limit.take(3, rate))).isEqualTo(SECOND_MICROS);
  }

  @ParameterizedTest
  @EnumSource
  void aRateThatOnlyAnotherVersionHasMovesBackWithItsExpiry(Algorithm algorithm) {
    Rate shared = Rate.fixedWindow(2, Duration.ofSeconds(10));
    Rate other = new Rate(algorithm, 2, MINUTE, 2);
    limit.take(2, other, shared);
    limit.nowMicros -= HOUR_MICROS;
    assertThat(retryMicros(limit.take(1, shared))).isEqualTo(10 * SECOND_MICROS);
    assertTimeToLive(MINUTE_MICROS);
    assertAllowedAfterExactly(10 * SECOND_MICROS, 1, shared);
    assertTimeToLive(50 * SECOND_MICROS);
    assertAllowedAfterExactly(50 * SECOND_MICROS, 2, other, shared);
  }

  @Test
  void anotherVersionsRateMovesBackWhenItAloneIsInTheFuture() {
    Rate shared = Rate.fixedWindow(2, MINUTE);
    Rate other = Rate.slidingWindow(2, Duration.ofMinutes(2));
    limit.take(1, other, shared);
    limit.nowMicros += 30 * SECOND_MICROS;
    limit.take(1, other, shared);
    limit.nowMicros -= 5 * SECOND_MICROS;
    assertThat(limit.take(1, shared).allowed()).isFalse();
    assertTimeToLive(2 * MINUTE_MICROS);
  }

  @ParameterizedTest
  @EnumSource
  void aMovedKeyHasTheBytesThatItWouldHaveHadOnTheEarlierClock(Algorithm algorithm) {
    Rate high = new Rate(algorithm, 100, MINUTE, 100);
    Rate low = Rate.of(10, MINUTE);
    for (Rate[] rates : new Rate[][] {{high}, {Rate.of(200, Duration.ofDays(1)), high}}) {
      limit.forget();
      limit.take(100, rates);
      byte[] expected = limit.stored();
      limit.forget();
      limit.nowMicros += HOUR_MICROS;
      limit.take(100, rates);
      limit.nowMicros -= HOUR_MICROS;
      assertThat(limit.take(1, low).allowed()).isFalse();
      assertThat(limit.stored()).isEqualTo(expected);
    }
  }

  @Test
  void aLoweredBucketStillOwesTheHigherOneAfterAStepBack() {
    Rate high = Rate.of(100, MINUTE);
    Rate low = Rate.of(10, MINUTE);
    limit.take(100, high);
    limit.nowMicros += 30 * SECOND_MICROS;
    limit.take(1, low);
    limit.nowMicros -= HOUR_MICROS;
    assertThat(retryMicros(limit.take(5, low))).isEqualTo(6 * SECOND_MICROS);
    assertThat(limit.run(LimitCodec.PEEK, 1, high).remaining()).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void aStepForwardGivesBackAtMostTheBurst(Algorithm algorithm) {
    Rate rate = new Rate(algorithm, 10, MINUTE, 10);
    limit.take(10, rate);
    limit.nowMicros += HOUR_MICROS;
    assertThat(limit.take(10, rate).allowed()).isTrue();
    assertThat(limit.take(1, rate).allowed()).isFalse();
  }

  @Test
  void noStepsBackAdmitTooManyOrMakeACallerWaitLongerThanTheRate() {
    int refusals = 0;
    for (int seed = 0; seed < 200; seed++) {
      refusals += runWithStepsBack(seed);
    }
    assertThat(refusals).isBetween(2_000, 10_000);
  }

  private int runWithStepsBack(int seed) {
    Random random = new Random(seed);
    Rate[] rates =
        Stream.generate(() -> anyRate(random)).limit(1 + random.nextInt(3)).toArray(Rate[]::new);
    long burst = Stream.of(rates).mapToLong(Rate::burst).min().orElseThrow();
    List<Admission> admitted = new ArrayList<>();
    long realMicros = 0;
    int refusals = 0;
    limit.forget();
    for (int call = 0; call < 60; call++) {
      String where = "seed " + seed + ", call " + call + " of " + List.of(rates);
      long elapsed = random.nextLong(1 + (periodMicros(rates[0]) >> random.nextInt(12)));
      realMicros += elapsed;
      limit.nowMicros += elapsed;
      if (random.nextInt(4) == 0) {
        limit.nowMicros -= 1 + random.nextLong(HOUR_MICROS >> random.nextInt(24));
      }
      long permits = 1 + random.nextLong(1 + ((burst - 1) >> random.nextInt(4)));
      Answer answer = limit.take(permits, rates);
      assertThat(limit.timeToLiveMicros())
          .as(where)
          .isLessThanOrEqualTo(longestWaitMicros(rates, Long.MAX_VALUE) + ROUNDING_MICROS);
      if (!answer.allowed()) {
        refusals++;
        long retry = retryMicros(answer);
        assertThat(retry).as(where).isBetween(1L, longestWaitMicros(rates, permits));
        if (random.nextBoolean()) {
          continue;
        }
        realMicros += retry;
        limit.nowMicros += retry;
        assertThat(limit.take(permits, rates).allowed()).as(where).isTrue();
      }
      admitted.add(new Admission(realMicros, permits));
    }
    for (Rate rate : rates) {
      assertThat(isWithin(rate, admitted)).as("seed %d, %s: %s", seed, rate, admitted).isTrue();
    }
    return refusals;
  }

  private static boolean isWithin(Rate rate, List<Admission> admitted) {
    if (rate.algorithm() == Algorithm.FIXED_WINDOW) {
      return fitsWindowsOfAtLeastAPeriod(rate, admitted);
    }
    Model model = new Model(rate);
    for (Admission each : admitted) {
      if (model.free(each.realMicros) < each.permits) {
        return false;
      }
      model.charge(each.permits, each.realMicros);
    }
    return true;
  }

  /** A step back lengthens a window, so the later ones open at other calls than the model's. */
  private static boolean fitsWindowsOfAtLeastAPeriod(Rate rate, List<Admission> admitted) {
    int count = admitted.size();
    boolean[] canOpen = new boolean[count + 1];
    canOpen[0] = true;
    for (int first = 0; first < count; first++) {
      long end = admitted.get(first).realMicros + periodMicros(rate);
      long used = 0;
      for (int next = first + 1; canOpen[first] && next <= count; next++) {
        used += admitted.get(next - 1).permits;
        canOpen[next] |=
            used <= rate.permits() && (next == count || admitted.get(next).realMicros >= end);
      }
    }
    return canOpen[count];
  }

  /** How long the slowest rate takes to give back that many permits, or its whole burst. */
  private static long longestWaitMicros(Rate[] rates, long permits) {
    return Stream.of(rates)
        .mapToLong(
            rate ->
                rate.algorithm() == Algorithm.TOKEN_BUCKET
                    ? (Math.min(permits, rate.burst()) * periodMicros(rate) - 1) / rate.permits()
                        + 1
                    : periodMicros(rate))
        .max()
        .orElseThrow();
  }

  private void assertAllowedAfterExactly(long micros, long permits, Rate... rates) {
    limit.nowMicros += micros - 1;
    assertThat(limit.take(permits, rates).allowed()).as("just before").isFalse();
    limit.nowMicros += 1;
    assertThat(limit.take(permits, rates).allowed()).as("on time").isTrue();
  }

  private void assertTimeToLive(long micros) {
    assertThat(limit.timeToLiveMicros()).isBetween(micros, micros + ROUNDING_MICROS);
  }

  private static long retryMicros(Answer answer) {
    return answer.retryNanos() / 1000;
  }

  private static long periodMicros(Rate rate) {
    return rate.period().toNanos() / 1000;
  }

  private static Rate anyRate(Random random) {
    long permits = List.of(1, 3, 7, 100, 997, 19_999_999).get(random.nextInt(6));
    Duration period = Duration.ofMillis(List.of(1, 1000, 7001, 86_400_000).get(random.nextInt(4)));
    return switch (random.nextInt(4)) {
      case 0 -> Rate.fixedWindow(permits, period);
      case 1 -> Rate.slidingWindow(permits, period);
      case 2 -> Rate.of(permits, period);
      default -> Rate.of(permits, period).withBurst(1 + random.nextLong(3 * permits));
    };
  }
}
