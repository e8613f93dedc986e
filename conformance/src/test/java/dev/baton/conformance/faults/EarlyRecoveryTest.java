package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.limit.Rate;
import dev.baton.lock.Lease;
import dev.baton.observe.Inspector;
import dev.baton.observe.Status;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Under the endless lease, a recovery or an admission that took a lease would fail the test. */
class EarlyRecoveryTest extends SingleServerScenario {
  @BeforeEach
  void found() {
    foundNamespace();
  }

  @Test
  void aRecoveryNamesWhomItAwaitsAndEndsWhenTheyReturn() throws Exception {
    Baton present = connectWithRecovery(ENDLESS_LEASE);
    FaultProxy network = newNetwork();
    Baton absent = open(withRecovery(network.uri(), ENDLESS_LEASE).label("warehouse"));
    Lease held = absent.lock(NAME).acquire(LONG);
    network.refuse();
    redis().command("FLUSHALL");

    CompletableFuture<Lease> other = present.lock("other").acquireAsync(LONG);
    eventually()
        .untilAsserted(
            () ->
                assertThat(present.status().waitingFor())
                    .singleElement()
                    .asString()
                    .startsWith("warehouse (pid "));
    assertThatThrownBy(present.lock(NAME)::tryAcquire)
        .isInstanceOf(RedisUnavailableException.class)
        .hasMessageContaining("warehouse");
    try (Inspector inspector = builder().inspect()) {
      assertThat(inspector.recoveryWaitsFor()).isEqualTo(present.status().waitingFor());
      assertThat(inspector.diagnose(LEASE).toString()).contains("return: warehouse");
    }
    assertThat(other).isNotDone();

    network.heal();
    resultOf(other).close();
    assertKeptThenHandedOver(held, enqueue(present.lock(NAME)), Duration.ZERO);
  }

  @Test
  void clientsThatHaveLeftAreNotAwaitedAndTheirIdsAreNotRepeated() throws Exception {
    Baton idle = connectWithRecovery(ENDLESS_LEASE);
    long token = 0;
    long id = 0;
    for (int run = 0; run < 5; run++) {
      try (Baton brief = connectWithRecovery(ENDLESS_LEASE);
          Lease lease = brief.lock(NAME).acquire(LONG)) {
        token = lease.token();
        id = brief.sequence("orders").nextId();
      }
    }
    assertHandsOver(connectWithRecovery(ENDLESS_LEASE), idle); // Its messages have arrived by now.

    redis().restart();

    try (Lease lease = idle.lock(NAME).acquire(LONG)) {
      assertThat(lease.token()).isGreaterThan(token);
    }
    assertThat(idle.sequence("orders").nextId()).isGreaterThan(id);
  }

  @Test
  void withoutMessagesJoiningAndRecoveringTakeAHeartbeat() throws Exception {
    redis().command("ACL", "SETUSER", "default", "-@pubsub");
    assertResumesWithoutALease(redis()::restart);
  }

  @Test
  void manyClientsReturnWithALongRoster() throws Exception {
    List<Baton> clients =
        Stream.generate(() -> connectWithRecovery(ENDLESS_LEASE)).limit(24).toList();
    List<Lease> held = new ArrayList<>();
    for (Baton client : clients) {
      held.add(client.lock("own " + held.size()).acquire(LONG));
    }
    redis().command("FLUSHALL");

    assertHandsOver(clients.get(0), clients.get(23));
    assertThat(entries()).hasSize(24);
    held.forEach(Lease::close);
  }

  @Test
  void aNewcomerThatFindsOnlyASilentClientWaitsUntilThatHasGivenUp() throws Exception {
    FaultProxy network = newNetwork();
    Baton silent = open(withRecovery(network.uri(), LEASE));
    network.refuse();
    Stopwatch stopwatch = new Stopwatch();

    Baton newcomer = connectWithRecovery(LEASE);

    assertThat(stopwatch.elapsed()).isGreaterThan(LEASE.dividedBy(2));
    assertThat(silent.status().state()).isEqualTo(Status.State.UNAVAILABLE);
    assertFree(newcomer.lock(NAME));
  }

  @Test
  void aSilentClientDoesNotHoldUpANewcomerThatALiveOneConfirms() throws Exception {
    FaultProxy network = newNetwork();
    open(withRecovery(network.uri(), ENDLESS_LEASE));
    Baton live = connectWithRecovery(ENDLESS_LEASE);
    network.refuse();

    assertHandsOver(connectWithRecovery(ENDLESS_LEASE), live);
  }

  @Test
  void aCounterIsNotSeededWhileAClientThatHasJustLeftMayBeStoringItsId() throws Exception {
    Duration lease = Duration.ofSeconds(30);
    Baton stays = connectWithRecovery(lease);
    AtomicLong stored = new AtomicLong();
    long drawn;
    try (Baton leaves = connectWithRecovery(lease)) {
      drawn = leaves.counter("invoices", stored::get).nextId();
    }
    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> stored.set(drawn));
    stays.lock("after the message").acquire(LONG).close();

    redis().command("FLUSHALL");

    assertThat(stays.counter("invoices", stored::get).nextId()).isGreaterThan(drawn);
  }

  /** At this pace the claims take longer than the lease. */
  @Test
  void holdsAreKeptHoweverLongClaimingThemTakes() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = open(withRecovery(network.uri(), ROOMY_LEASE));
    List<CompletableFuture<Lease>> asked =
        IntStream.range(0, 30_000).mapToObj(n -> baton.lock("n" + n).acquireAsync(LONG)).toList();
    List<Lease> held = asked.stream().map(CompletableFuture::join).toList();
    network.delay(Duration.ofMillis(60));

    redis().command("FLUSHALL");
    baton.lock(NAME).acquire(LONG).close();

    network.heal();
    assertThat(held.stream().filter(Lease::isHeld).count()).isEqualTo(held.size());
    held.stream().map(Lease::closeAsync).toList().forEach(CompletableFuture::join);
  }

  @Test
  void anOutageThatIsOlderThanTheLimitFailsCallsAtOnceButABusyLockIsAwaited() throws Exception {
    Baton baton = open(builder().waitForRedis(BRIEF));
    Lease held = connect().lock(NAME).acquire(LONG);
    assertKeptThenHandedOver(held, enqueue(baton.lock(NAME)), BRIEF.multipliedBy(3));

    redis().kill();

    assertThatThrownBy(() -> baton.lock(NAME).acquire(ENDLESS_LEASE))
        .isInstanceOf(RedisUnavailableException.class);
    assertThatThrownBy(() -> baton.limiter("api", Rate.parse("9/s")).tryAcquire("a"))
        .isInstanceOf(RedisUnavailableException.class);
    Stopwatch stopwatch = new Stopwatch();
    for (int call = 0; call < 50; call++) {
      for (ThrowingCallable each :
          List.<ThrowingCallable>of(
              () -> baton.lockAll(List.of("a", "b")).acquire(LONG),
              () -> resultOf(baton.lock(NAME).acquireAsync(LONG)),
              () -> baton.sequence("orders").nextId(),
              () -> baton.limiter("api", Rate.parse("9/s")).tryAcquire("a"))) {
        assertThatThrownBy(each).isInstanceOf(RedisUnavailableException.class);
      }
    }
    assertThat(stopwatch.elapsed())
        .as("less than the limit for each")
        .isLessThan(BRIEF.multipliedBy(50));
    redis().restart();
    eventually().ignoreExceptions().untilAsserted(() -> assertFree(baton.lock(NAME)));
  }
}
