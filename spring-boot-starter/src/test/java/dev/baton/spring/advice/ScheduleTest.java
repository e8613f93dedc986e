package dev.baton.spring.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.support.CronExpression;

class ScheduleTest {
  @Test
  void aCronJobThatFiresEarlyOrLateKnowsItsTime() {
    Schedule nightly =
        new Schedule.Cron(CronExpression.parse("0 0 3 * * *"), ZoneId.of("Asia/Shanghai"));
    Instant firing = Instant.parse("2027-01-01T19:00:00Z");
    assertThat(
            LongStream.of(-20, 0, 7, 3_600_000)
                .mapToObj(late -> nightly.firingAt(firing.plusMillis(late))))
        .containsOnly(firing);
  }

  @Test
  void aRateThatWaversAroundABoundaryMissesNoPeriod() {
    Schedule rate = new Schedule.Periodic(1000, new AtomicLong());
    assertThat(
            LongStream.of(5_001, 5_999, 7_001, 8_000)
                .map(now -> rate.firingAt(Instant.ofEpochMilli(now)).toEpochMilli()))
        .containsExactly(5_000L, 6_000L, 7_000L, 8_000L);
  }

  @Test
  void missingParameterNamesAreNamed() throws Exception {
    var compiledWithoutNames = String.class.getMethod("concat", String.class);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Template("sku:{sku}", compiledWithoutNames))
        .withMessageContaining("-parameters");
  }
}
