package dev.baton.spring.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void aRateThatWaversAroundABoundaryMissesNoPeriod() {
    Schedule rate = new Schedule.Rate(Duration.ofSeconds(1), new AtomicLong());
    assertThat(
            LongStream.of(5_001, 5_999, 7_001, 8_000)
                .map(now -> rate.fired(Instant.ofEpochMilli(now)).toEpochMilli()))
        .containsExactly(5_000L, 6_000L, 7_000L, 8_000L);
  }
}
