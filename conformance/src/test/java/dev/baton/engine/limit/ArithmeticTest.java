package dev.baton.engine.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.limit.LimitCodec.Answer;
import dev.baton.limit.Rate;
import dev.baton.limit.Rate.Algorithm;
import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

class ArithmeticTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final long[] PERMITS = {
    1, 3, 7, 100, 997, 9_999_991, 10_000_000, 25_920_000_000_007L
  };
  private static final long[] MILLIS = {1, 1000, 7001, 60_000, 86_400_000, 30 * 86_400_000L};

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final Jedis jedis = new Jedis("127.0.0.1", server.port());
  private final SteppedLimit limit;

  ArithmeticTest() throws IOException {
    limit = new SteppedLimit(jedis);
  }

  @Test
  void anyMixOfRatesMatchesTheModelToTheMicrosecond() {
    int refusals = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      Rate[] rates =
          Stream.generate(() -> anyRate(random)).limit(1 + random.nextInt(2)).toArray(Rate[]::new);
      List<Model> models = Stream.of(rates).map(Model::new).toList();
      long burst = Stream.of(rates).mapToLong(Rate::burst).min().orElseThrow();
      long period = rates[0].period().toNanos() / 1000;
      limit.forget();
      for (int step = 0; step < 60; step++) {
        limit.nowMicros += random.nextLong(1 + (period >> random.nextInt(12)));
        long permits = 1 + random.nextLong(1 + ((burst - 1) >> random.nextInt(4)));
        long now = limit.nowMicros;
        long free = free(models, now);
        Answer answer = limit.take(permits, rates);
        String where = "seed " + seed + ", step " + step + " of " + List.of(rates);
        assertThat(answer.allowed()).as(where).isEqualTo(free >= permits);
        assertThat(answer.remaining())
            .as(where)
            .isEqualTo(answer.allowed() ? free - permits : free);
        if (answer.allowed()) {
          models.forEach(model -> model.charge(permits, now));
        } else {
          refusals++;
          long retry = now + answer.retryNanos() / 1000;
          assertThat(free(models, retry - 1)).as(where).isLessThan(permits);
          assertThat(free(models, retry)).as(where).isGreaterThanOrEqualTo(permits);
        }
      }
    }
    assertThat(refusals).isBetween(1_000, 17_000);
  }

  @Test
  void aBucketThatIsAlwaysDrainedDoesNotDrift() {
    Rate rate = Rate.of(9_999_991, Duration.ofMillis(1001));
    long admitted = 0;
    for (int step = 0; step <= 1001; step++, limit.nowMicros += 777_000) {
      long free = limit.run(LimitCodec.PEEK, 1, rate).remaining();
      admitted += limit.take(free, rate).allowed() ? free : 0;
    }
    assertThat(admitted).isEqualTo(9_999_991L * (1 + 777));
  }

  @Test
  void aBusySlidingWindowStaysSmallAndIsNeverEarlyAndAtMostASliceLate() {
    Rate rate = Rate.slidingWindow(1_000, MINUTE);
    Model exact = new Model(rate);
    Model slower = new Model(Rate.slidingWindow(1_000, MINUTE.plus(MINUTE.dividedBy(64))));
    Random random = new Random(1);
    for (int step = 0; step < 6_000; step++) {
      long now = limit.nowMicros += random.nextInt(80_000);
      if (limit.take(1, rate).allowed()) {
        assertThat(exact.free(now)).isPositive();
        exact.charge(1, now);
        slower.charge(1, now);
      } else {
        assertThat(slower.free(now)).isNotPositive();
      }
      assertThat(limit.storedBytes()).isLessThan(3_200);
    }
  }

  @ParameterizedTest
  @EnumSource
  void twoVersionsThatAlternateGetNoFreshBurst(Algorithm algorithm) {
    Rate high = new Rate(algorithm, 100, MINUTE, 100);
    Rate low = new Rate(algorithm, 10, MINUTE, 10);
    int admitted = 0;
    for (int step = 0; step < 400; step++, limit.nowMicros += 1_000) {
      admitted += limit.take(1, step % 2 == 0 ? high : low).allowed() ? 1 : 0;
    }
    assertThat(admitted).isEqualTo(100);
  }

  @Test
  void aLoweredBucketRefillsAtItsOwnRateWithoutForgivingTheHigherOne() {
    limit.take(100, Rate.of(100, MINUTE));
    limit.nowMicros += 30_000_000;
    assertThat(limit.take(1, Rate.of(10, MINUTE)).remaining()).isEqualTo(4);
    assertThat(limit.take(1, Rate.of(10, MINUTE)).remaining()).isEqualTo(3);
    assertThat(limit.run(LimitCodec.PEEK, 1, Rate.of(100, MINUTE)).remaining()).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource
  void usageSurvivesASlowerRateAnAddedRateAndAnotherAlgorithm(Algorithm algorithm) {
    limit.take(10, new Rate(algorithm, 10, Duration.ofSeconds(1), 10));
    Duration hour = Duration.ofHours(1);
    assertThat(limit.take(1, new Rate(algorithm, 10, hour, 10)).allowed()).isFalse();
    limit.nowMicros += 5_000_000;
    for (Algorithm other : Algorithm.values()) {
      assertThat(
              limit
                  .take(1, Rate.of(99, Duration.ofDays(1)), new Rate(other, 10, hour, 10))
                  .allowed())
          .isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRefundGivesBackWhatWasTakenAndNoMore(Algorithm algorithm) {
    Rate rate = new Rate(algorithm, 10, MINUTE, 10);
    limit.take(4, rate);
    limit.nowMicros += 1;
    limit.take(2, rate);
    assertThat(limit.run(LimitCodec.REFUND, 3, rate).remaining()).isEqualTo(7);
    assertThat(limit.take(8, rate).allowed()).isFalse();
    limit.run(LimitCodec.REFUND, 9, rate);
    assertThat(limit.storedBytes()).isZero();
  }

  @Test
  void aRateKeepsItsUsageWhileOthersComeAndGo() {
    Rate week = Rate.fixedWindow(10_000, Duration.ofDays(7));
    Rate day = Rate.fixedWindow(10, Duration.ofDays(1));
    Rate second = Rate.of(10, Duration.ofSeconds(1));
    limit.take(10, day, second);
    limit.nowMicros += 5_000_000;
    assertThat(limit.take(1, second).remaining()).isEqualTo(9);
    limit.nowMicros += 5_000_000;
    assertThat(limit.take(1, week, day, second).allowed()).isFalse();
  }

  @Test
  void aRefundCannotPutTooManyInASlidingWindow() {
    Rate rate = Rate.slidingWindow(2, MINUTE);
    limit.take(1, rate);
    limit.nowMicros += 50_000_000;
    limit.take(1, rate);
    limit.run(LimitCodec.REFUND, 1, rate);
    assertThat(limit.take(1, rate).allowed()).isTrue();
    limit.nowMicros += 10_000_000;
    assertThat(limit.take(1, rate).allowed()).isFalse();
  }

  private static long free(List<Model> models, long now) {
    return models.stream().mapToLong(model -> model.free(now)).min().orElseThrow();
  }

  private static Rate anyRate(Random random) {
    long permits = PERMITS[random.nextInt(PERMITS.length)];
    Duration period = Duration.ofMillis(MILLIS[random.nextInt(MILLIS.length)]);
    return switch (random.nextInt(4)) {
      case 0 -> Rate.fixedWindow(permits, period);
      case 1 -> Rate.slidingWindow(permits, period);
      case 2 -> Rate.of(permits, period);
      default -> Rate.of(permits, period).withBurst(1 + random.nextLong(3 * permits));
    };
  }
}
