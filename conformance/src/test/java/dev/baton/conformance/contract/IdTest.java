package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.conformance.Task;
import dev.baton.id.CounterOptions;
import dev.baton.id.DailyFormat;
import dev.baton.id.DailyNumbers;
import dev.baton.id.IdGenerator;
import dev.baton.id.SnowflakeLayout;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IdTest extends Contract {
  private static final CounterOptions STRICT = CounterOptions.defaults().blockSize(1);

  @Test
  void idsRiseOnEachThreadAndNoneRepeatsAcrossProcesses() throws Exception {
    List<Baton> batons = List.of(connect(), connect());
    for (String kind : List.of("sequence", "counter", "snowflake")) {
      List<Task<long[]>> threads = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        Baton baton = batons.get(i % 2);
        IdGenerator generator =
            switch (kind) {
              case "sequence" -> baton.sequence(NAME);
              case "counter" -> baton.counter(NAME, () -> 0);
              default -> baton.snowflake(NAME);
            };
        threads.add(Task.call(() -> generator.nextIds(20_000)));
      }
      LongStream.Builder all = LongStream.builder();
      for (Task<long[]> thread : threads) {
        assertThat(thread.result()).as(kind).isSorted();
        Arrays.stream(thread.result()).forEach(all);
      }
      assertThat(all.build().filter(id -> id > 0).distinct().count()).as(kind).isEqualTo(80_000);
    }
  }

  @Test
  void aSequenceSurvivesJavaScriptAndAQuietProcessCatchesUp() throws Exception {
    IdGenerator quiet = connect().sequence(NAME);
    long first = quiet.nextId();
    assertThat((long) (double) first).isEqualTo(first).isLessThan(1L << 53);
    long later = connect().sequence(NAME).nextId();
    assertThat(later).isGreaterThan(first);
    eventually().until(() -> quiet.nextId() > later); // Its block would last for 80 s of this.
  }

  @Test
  void aCounterCountsFromAboveTheHighestIssuedAndWastesLittleAtARestart() {
    Baton first = connect();
    assertThat(first.counter(NAME, () -> 41).nextIds(3)).containsExactly(42, 43, 44);
    first.close();
    assertThat(connect().counter(NAME, () -> 44).nextId()).isBetween(45L, 61L);
    assertThat(connect().counter(NAME, () -> 5_000).nextId()).isEqualTo(5_001);
  }

  @Test
  void withBlocksOfOneACounterRisesAcrossProcesses() {
    IdGenerator one = connect().counter(NAME, () -> 0, STRICT);
    IdGenerator other = connect().counter(NAME, () -> 0, STRICT);
    assertThat(List.of(one.nextId(), other.nextId(), one.nextId())).containsExactly(1L, 2L, 3L);
    assertThat(other.nextIds(2)).containsExactly(4, 5);
  }

  @Test
  void ifHighestIssuedThrowsNothingIsIssued() {
    AtomicBoolean down = new AtomicBoolean(true);
    IdGenerator counter =
        connect()
            .counter(
                NAME,
                () -> {
                  if (down.get()) {
                    throw new IllegalStateException("the database is down");
                  }
                  return 7;
                });
    assertThatThrownBy(counter::nextId).hasMessage("the database is down");
    down.set(false);
    assertThat(counter.nextId()).isEqualTo(8);
  }

  @Test
  void aCounterIsExactUpToTheEndOfItsRangeAndThenThrows() {
    Baton baton = connect();
    for (long highest : new long[] {(1L << 32) - 2, (1L << 53) + 1, Long.MAX_VALUE - 3}) {
      assertThat(baton.counter("from " + highest, () -> highest).nextIds(3))
          .containsExactly(highest + 1, highest + 2, highest + 3);
    }
    assertThatThrownBy(baton.counter("from " + (Long.MAX_VALUE - 3), () -> 0)::nextId)
        .isExactlyInstanceOf(BatonException.class)
        .hasMessageContaining("exhausted");
  }

  @Test
  void dailyNumbersStartAgainAtMidnight() {
    Baton baton = connect();
    int toMidnight = 86_400 - 3 - LocalTime.now(ZoneOffset.UTC).toSecondOfDay();
    ZoneOffset zone =
        ZoneOffset.ofTotalSeconds(toMidnight > 43_200 ? toMidnight - 86_400 : toMidnight);
    LocalDate today = LocalDate.now(zone);
    DailyNumbers orders =
        baton.daily(NAME, zone, date -> date.equals(today) ? 122 : 0, new DailyFormat("SO-", 6));
    String day = "SO-" + DateTimeFormatter.BASIC_ISO_DATE.format(today);
    assertThat(orders.next(2)).containsExactly(day + "-000123", day + "-000124");
    String first = eventually().until(orders::next, number -> !number.startsWith(day));
    assertThat(first)
        .isEqualTo("SO-" + DateTimeFormatter.BASIC_ISO_DATE.format(today.plusDays(1)) + "-000001");
  }

  @Test
  void badInputIsNamed() {
    Baton baton = connect();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.sequence(""))
        .withMessageContaining("name");
    assertThatIllegalArgumentException()
        .isThrownBy(baton.counter(NAME, () -> -1)::nextId)
        .withMessageContaining("negative");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.counter(NAME, () -> 0, STRICT))
        .withMessageContaining("other settings");
    SnowflakeLayout early = SnowflakeLayout.standard().withEpoch(Instant.now().plusSeconds(600));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.snowflake(NAME, early))
        .withMessageContaining("future");
    DailyNumbers narrow = baton.daily(NAME, ZoneOffset.UTC, date -> 9, new DailyFormat("", 1));
    assertThatThrownBy(narrow::next)
        .isExactlyInstanceOf(BatonException.class)
        .hasMessageContaining("width");
  }
}
