package dev.baton.engine.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.BatonException;
import dev.baton.engine.runtime.Ticker;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.id.SnowflakeLayout.Parts;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WorkerTest {
  private static final SnowflakeLayout STANDARD = SnowflakeLayout.standard();
  private static final long START = STANDARD.epoch().toEpochMilli() + 1_000;

  private final AtomicLong clock = new AtomicLong(START);

  @Test
  void inAnyLayoutIdsRiseDecodeAndNeverRunAheadOfAClockThatStumbles() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      int datacenterBits = random.nextInt(6);
      int workerBits = random.nextInt(11);
      int sequenceBits = 1 + random.nextInt(12);
      SnowflakeLayout layout =
          new SnowflakeLayout(STANDARD.epoch(), 36, datacenterBits, workerBits, sequenceBits);
      int number = random.nextInt(1 << (datacenterBits + workerBits));
      AtomicLong highest = new AtomicLong(clock.get());
      Worker worker =
          new Worker(
              layout,
              number,
              () -> highest.addAndGet(random.nextInt(2)) - (random.nextInt(50) == 0 ? 1 : 0),
              clock.get(),
              Ticker.SYSTEM);
      long previous = 0;
      for (int i = 0; i < 40; i++) {
        long id = worker.nextId();
        Parts parts = layout.decode(id);
        assertThat(id).isGreaterThan(previous);
        assertThat(parts.datacenter() << workerBits | parts.worker()).isEqualTo(number);
        assertThat(parts.time().toEpochMilli()).isBetween(START + 1, highest.get());
        previous = id;
      }
    }
  }

  @Test
  void atLowRatesIdsSpreadEvenlyOverShards() {
    Worker worker = new Worker(STANDARD, 7, () -> clock.addAndGet(5), START, Ticker.SYSTEM);
    int[] shards = new int[16];
    for (int i = 0; i < 160_000; i++) {
      shards[(int) (worker.nextId() % 16)]++;
    }
    for (int count : shards) {
      assertThat(count).isBetween(9_000, 11_000);
    }
  }

  @Test
  void theLastMillisecondIsUsedAndThenItThrowsRatherThanWraps() {
    Worker worker = new Worker(STANDARD, 1023, clock::get, START, Ticker.SYSTEM);
    clock.set(STANDARD.end().toEpochMilli() - 1);
    assertThat(worker.nextId()).isGreaterThan(Long.MAX_VALUE - 4096);
    clock.incrementAndGet();
    assertThatThrownBy(worker::nextId)
        .isInstanceOf(BatonException.class)
        .hasMessageContaining("2095");
  }

  @Test
  void aWallClockSetBackRepeatsNothingAndThrowsNothing() {
    Snowflake snowflake = new FixedSnowflake(STANDARD, 1, clock::get, Ticker.SYSTEM);
    clock.addAndGet(7_200_000);
    long before = snowflake.nextId();
    clock.addAndGet(-3_600_000);
    long[] after = snowflake.nextIds(20_000);
    assertThat(after).isSorted().doesNotHaveDuplicates();
    assertThat(after[0]).isGreaterThan(before);
    assertThat(snowflake.decode(before).time())
        .isAfterOrEqualTo(Instant.ofEpochMilli(START + 7_199_999));
  }
}
