package dev.baton.conformance.faults;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Baton;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis's wall clock steps, in its own process alone. */
class WallClockTest extends SingleServerScenario {
  private static final SnowflakeLayout ONE_WORKER =
      new SnowflakeLayout(SnowflakeLayout.standard().epoch(), 41, 0, 0, 12);

  @BeforeAll
  static void requireLibfaketime() {
    assumeTrue(RedisServer.supportsClockSteps(), "libfaketime is not installed");
  }

  @Override
  protected Deployment deploy() {
    return new Deployment.Single(RedisServer.startWithOwnClock());
  }

  @Test
  void aStepForwardEndsNoLease() throws Exception {
    Lease held = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connect().lock(NAME));
    redis().stepClock(ofHours(1));
    assertBusy(connect().lock(NAME));
    assertKeptThenHandedOver(held, waiter, ofSeconds(1));
  }

  @Test
  void aStepForwardEndsNoLimitedHold() throws Exception {
    Lease held = connect().lock(NAME, LockOptions.defaults().maxHold(LONG)).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connect().lock(NAME));
    redis().stepClock(ofHours(1));
    assertKeptThenHandedOver(held, waiter, ofSeconds(1));
  }

  @Test
  void aStepForwardEndsNoRecovery() throws Exception {
    foundNamespace();
    FaultProxy network = newNetwork();
    Baton rival = connectWithRecovery(ROOMY_LEASE);
    Lease held = open(withRecovery(network.uri(), ROOMY_LEASE)).lock(NAME).acquire(LONG);
    network.refuse();
    redis().command("FLUSHALL");
    assertThatThrownBy(rival.lock(NAME)::tryAcquire).hasMessageContaining("recovering");
    redis().stepClock(ofSeconds(60));
    assertGivenUpBeforeEntry(held, rival.lock(NAME));
  }

  @ParameterizedTest
  @ValueSource(ints = {-3600, 3600})
  void aDeadHoldersLockIsFreeWithinALeaseOfAStep(int seconds) throws Exception {
    FaultProxy network = newNetwork();
    Lease held = connect(network, LEASE).lock(NAME).acquire(LONG);
    DistributedLock rival = connect(LEASE).lock(NAME);
    network.refuse();
    redis().stepClock(ofSeconds(seconds));
    Stopwatch stopwatch = new Stopwatch();
    assertGivenUpBeforeEntry(held, rival);
    assertThat(stopwatch.elapsed()).isLessThan(LEASE.plus(MARGIN));
  }

  @Test
  void aStepBackStopsNoRecoveryGeneratorOrJob() throws Exception {
    foundNamespace();
    Baton baton = connectWithRecovery(LEASE);
    long id = baton.sequence(NAME).nextId();
    long flake = baton.snowflake(NAME).nextId();
    addAbsentClient(LEASE);
    redis().command("FLUSHALL");
    assertThatThrownBy(baton.lock(NAME)::tryAcquire).hasMessageContaining("recovering");
    redis().stepClock(ofHours(-2));

    baton.lock(NAME).acquire(LEASE.multipliedBy(3)).close();

    assertThat(baton.sequence(NAME).nextIds(100_000)[0]).isGreaterThan(id);
    assertThat(baton.snowflake(NAME).nextIds(100_000)[0]).isGreaterThan(flake);
    assertThat(baton.runOnce("job", Instant.now(), Lease::ensureHeld)).isTrue();
    baton.close();
  }

  @Test
  void aStepBackBetweenTwoDeploymentsRepeatsNoId() {
    Baton first = connect(LEASE);
    long flake = first.snowflake(NAME, ONE_WORKER).nextIds(50_000)[49_999];
    long id = first.sequence(NAME).nextIds(50_000)[49_999];
    first.close();
    redis().stepClock(ofSeconds(-50));

    Baton second = connect(LEASE);

    assertThat(second.snowflake(NAME, ONE_WORKER).nextId()).isGreaterThan(flake);
    assertThat(second.sequence(NAME).nextId()).isGreaterThan(id);
  }

  @Test
  void aClientCarriesItsTimeToAnEmptyServerThatIsBehind() throws Exception {
    foundNamespace();
    Baton survivor = connectWithRecovery(ROOMY_LEASE);
    Baton departed = connectWithRecovery(ROOMY_LEASE);
    long id = departed.sequence(NAME).nextIds(50_000)[49_999];
    long flake = departed.snowflake(NAME, ONE_WORKER).nextId();
    long token = departed.lock(NAME).call(LONG, Lease::token);
    departed.close();
    redis().kill();
    redis().stepClock(ofSeconds(-20));
    redis().restart();

    Baton newcomer = connectWithRecovery(ROOMY_LEASE);

    for (Baton baton : List.of(newcomer, survivor)) {
      baton.lock(NAME).run(LONG, lease -> assertThat(lease.token()).isGreaterThan(token));
      assertThat(baton.sequence(NAME).nextId()).isGreaterThan(id);
    }
    assertThat(newcomer.snowflake(NAME, ONE_WORKER).nextId()).isGreaterThan(flake);
  }

  @ParameterizedTest
  @ValueSource(ints = {30, 80 * 365, 250 * 365})
  void aClockThatIsSetFarAheadAndPutRightLeavesNoTrace(int days) throws Exception {
    Baton baton = connect();
    String today = baton.daily(NAME, ZoneOffset.UTC, date -> 0).next().substring(0, 8);
    redis().stepClock(Duration.ofDays(days));
    long token = baton.lock(NAME).call(LONG, Lease::token);
    baton.daily(NAME, ZoneOffset.UTC, date -> 0).next();
    redis().stepClock(Duration.ofDays(-days));

    Baton later = connect();

    later
        .lock(NAME)
        .run(LONG, lease -> assertThat(lease.token()).isBetween(token, token + (1L << 40)));
    assertThat(later.daily(NAME, ZoneOffset.UTC, date -> 0).next()).isGreaterThan(today);
    Snowflake snowflake = later.snowflake(NAME);
    assertThat(snowflake.decode(snowflake.nextId()).time()).isBefore(Instant.now().plusSeconds(60));
  }
}
