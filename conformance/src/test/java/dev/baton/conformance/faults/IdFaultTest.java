package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.conformance.Task;
import dev.baton.id.CounterOptions;
import dev.baton.id.IdGenerator;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdFaultTest extends SingleServerScenario {
  private static final SnowflakeLayout TWO_WORKERS =
      new SnowflakeLayout(SnowflakeLayout.standard().epoch(), 41, 0, 1, 12);
  private static final CounterOptions HUNDREDS = CounterOptions.defaults().blockSize(100);

  @Test
  void aSequenceRisesThroughTheLossOfRedisAndOfEveryProcess() {
    Baton first = connect();
    long[] before = first.sequence(NAME).nextIds(200_000);
    first.close();
    redis().restart();
    assertThat(connectWithRecovery(LEASE).sequence(NAME).nextId()).isGreaterThan(before[199_999]);
  }

  @Test
  void aSequenceServesItsBlockWhileRedisIsDownAndThenSaysSo() throws Exception {
    IdGenerator sequence = connect(LEASE).sequence(NAME);
    AtomicLong last = new AtomicLong(sequence.nextId());
    redis().kill();
    throughout(
        ABOUT_ONE_LEASE, () -> assertThat(sequence.nextId()).isEqualTo(last.incrementAndGet()));
    Stopwatch stopwatch = new Stopwatch();
    assertThatThrownBy(() -> sequence.nextIds(10_000))
        .isInstanceOf(RedisUnavailableException.class);
    assertThat(stopwatch.elapsed()).isLessThan(MARGIN);
    redis().restart();
    eventually()
        .ignoreException(RedisUnavailableException.class)
        .until(() -> sequence.nextId() > last.get());
  }

  @Test
  void afterAFlushANewcomerStartsAboveWhatLiveProcessesReserved() {
    foundNamespace();
    IdGenerator old = connectWithRecovery(ROOMY_LEASE).counter(NAME, () -> 0, HUNDREDS);
    assertThat(old.nextId()).isEqualTo(1);
    redis().command("FLUSHALL");
    assertThat(connectWithRecovery(ROOMY_LEASE).counter(NAME, () -> 1).nextId()).isEqualTo(101);
    assertThat(old.nextId()).isEqualTo(2);
  }

  @Test
  void afterAnOldSnapshotTheApplicationSpeaksForTheDead() {
    foundNamespace();
    AtomicLong stored = new AtomicLong();
    IdGenerator survivor =
        connectWithRecovery(LEASE)
            .counter(NAME, stored::get, CounterOptions.defaults().blockSize(1));
    stored.set(survivor.nextId());
    redis().command("SAVE");
    Baton dead = connect(LEASE);
    stored.set(dead.counter(NAME, stored::get, HUNDREDS).nextIds(250)[249]);
    dead.close();
    redis().restart();
    assertThat(survivor.nextId()).isEqualTo(252);
  }

  @Test
  void aProcessThatIsCutOffIssuesNothingPastItsLease() {
    FaultProxy network = newNetwork();
    Baton baton = connect(network, LEASE);
    IdGenerator counter = baton.counter(NAME, () -> 0, HUNDREDS);
    Snowflake snowflake = baton.snowflake(NAME);
    counter.nextIds(10);
    long before = snowflake.nextId();
    var witness = baton.lock(NAME).tryAcquire().orElseThrow();
    network.refuse();
    eventually().until(() -> !witness.isHeld());
    assertThatThrownBy(counter::nextId).isInstanceOf(RedisUnavailableException.class);
    assertThatThrownBy(snowflake::nextId).isInstanceOf(RedisUnavailableException.class);
    network.heal();
    eventually()
        .ignoreException(RedisUnavailableException.class)
        .until(() -> snowflake.nextId() > before);
    assertThat(counter.nextId()).isEqualTo(101);
  }

  @Test
  void twinsGetDifferentWorkersAndAFullPoolIsAnError() {
    assertThat(Stream.of(connect(), connect()).map(IdFaultTest::workerOf))
        .containsExactlyInAnyOrder(0, 1);
    assertThatThrownBy(() -> workerOf(connect(LEASE)))
        .isExactlyInstanceOf(BatonException.class)
        .hasMessageContaining("pool of 2 workers is full");
  }

  @Test
  void tenTimesThePoolInDeathsAndRestartsRepeatsNothing() {
    Set<Long> ids = new HashSet<>();
    for (int life = 0; life < 20; life++) {
      FaultProxy network = newNetwork();
      Baton baton = connect(network, Duration.ofSeconds(1));
      for (long id : baton.snowflake(NAME, TWO_WORKERS).nextIds(100)) {
        ids.add(id);
      }
      if (life % 2 == 0) {
        network.refuse(); // To Redis, that is a death.
      } else {
        baton.close();
      }
    }
    assertThat(ids).hasSize(2_000);
  }

  @Test
  void theNextHolderOfAWorkerStartsInALaterMillisecond() {
    SnowflakeLayout oneWorker = new SnowflakeLayout(TWO_WORKERS.epoch(), 41, 0, 0, 12);
    Instant latest = Instant.EPOCH;
    for (Baton baton : Stream.generate(this::connect).limit(10).toList()) {
      Snowflake snowflake = baton.snowflake(NAME, oneWorker);
      assertThat(snowflake.decode(snowflake.nextId()).time()).isAfter(latest);
      latest = snowflake.decode(snowflake.nextId()).time();
      baton.close();
    }
  }

  @Test
  void aThousandThreadsOnBlocksOfTenAllSucceed() throws Exception {
    IdGenerator counter = connect().counter(NAME, () -> 0, CounterOptions.defaults().blockSize(10));
    List<Task<Long>> threads =
        Stream.generate(() -> Task.call(counter::nextId)).limit(1_000).toList();
    List<Long> ids = new ArrayList<>();
    for (Task<Long> thread : threads) {
      ids.add(thread.result());
    }
    assertThat(ids).doesNotHaveDuplicates().allMatch(id -> id >= 1 && id <= 1_000);
  }

  @Test
  void oldDaysCleanThemselvesUp() {
    String day = "struct.pack('>dI4I4', ARGV[3] + 0, 0, 9)";
    long today = LocalDate.now(ZoneOffset.UTC).toEpochDay();
    Baton baton = connect();
    redis()
        .command(
            "EVAL",
            "return redis.call('HSET', ARGV[1], ARGV[2], " + day + ")",
            "0",
            TABLE,
            "d" + NAME,
            "" + (today - 3));
    assertThat(baton.daily(NAME, ZoneOffset.UTC, date -> 0).next()).endsWith("-000001");
    assertThat(redis().command("HSTRLEN", TABLE, "d" + NAME))
        .as("the bytes of one day")
        .isEqualTo("16");
  }

  private static int workerOf(Baton baton) {
    Snowflake snowflake = baton.snowflake(NAME, TWO_WORKERS);
    return snowflake.decode(snowflake.nextId()).worker();
  }
}
