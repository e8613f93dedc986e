package dev.baton.conformance.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.Baton;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With Redis down or silent, every call ends in time, and works again when Redis is back. */
class OutageTest extends SingleServerScenario {
  @ParameterizedTest
  @ValueSource(strings = {"down", "frozen"})
  void everyCallSaysUnavailableWithinItsWaitAndTheMargin(String outage) throws Exception {
    Baton baton = connect();
    Runnable end = begin(outage);
    List<Task<Void>> calls =
        List.of(
            unavailable(Duration.ZERO, () -> baton.lock("a").tryAcquire()),
            unavailable(BRIEF, () -> baton.lock("b").tryAcquire(BRIEF)),
            unavailable(BRIEF, () -> baton.lock("c").acquire(BRIEF)),
            unavailable(BRIEF, () -> baton.lock("c").acquire(BRIEF)),
            unavailable(BRIEF, () -> baton.fairLock("c").acquire(BRIEF)),
            unavailable(BRIEF, () -> resultOf(baton.lock("d").acquireAsync(BRIEF))),
            unavailable(BRIEF, () -> baton.lock("e").call(BRIEF, Lease::token)),
            unavailable(Duration.ZERO, () -> baton.lock("f").asLock().tryLock()),
            unavailable(
                BRIEF, () -> baton.lock("g").asLock().tryLock(BRIEF.toMillis(), MILLISECONDS)));
    for (Task<Void> call : calls) {
      call.result();
    }
    end.run();
    assertHandsOver(baton, connect());
  }

  @ParameterizedTest
  @ValueSource(strings = {"down", "frozen"})
  void connectingFailsWithinFiveSecondsAndNamesTheServer(String outage) {
    Runnable end = begin(outage);
    Stopwatch stopwatch = new Stopwatch();
    assertThatThrownBy(this::connect)
        .isInstanceOf(RedisUnavailableException.class)
        .hasMessageContaining("127.0.0.1:" + redis().port());
    assertThat(stopwatch.elapsed()).isLessThan(Duration.ofSeconds(5));
    end.run();
  }

  @ParameterizedTest
  @ValueSource(strings = {"down", "frozen"})
  void callerWithTimeToSpareWaitsThroughTheOutage(String outage) throws Exception {
    DistributedLock lock = connect().lock(NAME);
    Runnable end = begin(outage);
    Task<Lease> caller = Task.call(() -> lock.acquire(LONG));
    throughout(MARGIN, () -> assertThat(caller.isDone()).isFalse());
    end.run();
    caller.result().close();
  }

  @Test
  void lockWithNoTimeOutGivesUpAfterOneLease() throws Exception {
    Lock lock = connect(LEASE).lock(NAME).asLock();
    Runnable end = begin("frozen");
    unavailable(LEASE, lock::lock).result();
    end.run();
  }

  @Test
  void outageDuringAWaitDoesNotReadAsBusy() throws Exception {
    FaultProxy network = newNetwork();
    Lease lease = connect().lock(NAME).acquire(LONG);
    DistributedLock lock = connect(network).lock(NAME);
    Duration wait = Duration.ofSeconds(3);
    Task<Void> waiter = unavailable(wait, () -> lock.tryAcquire(wait));
    awaitWaiters(1);
    network.silence();
    lease.close();
    waiter.result();
    network.heal();
  }

  @Test
  void closingALeaseReturnsThoughRedisIsSilent() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    Runnable end = begin("frozen");
    Stopwatch stopwatch = new Stopwatch();
    lease.close();
    assertThat(stopwatch.elapsed()).isLessThan(MARGIN);
    end.run();
  }

  @Test
  void closingTheBatonReturnsThoughRedisIsSilent() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network, LEASE);
    Lease lease = baton.lock(NAME).acquire(LONG);
    network.silence();
    Stopwatch stopwatch = new Stopwatch();
    baton.close();
    assertThat(stopwatch.elapsed()).isLessThan(MARGIN);
    assertLost(lease, LossReason.CLOSED);
    connect(LEASE).lock(NAME).acquire(LONG).close();
  }

  /** Returns what ends the outage. */
  private Runnable begin(String outage) {
    if (outage.equals("down")) {
      redis().kill();
      return redis()::restart;
    }
    redis().freeze();
    return redis()::thaw;
  }

  private static Task<Void> unavailable(Duration wait, ThrowingCallable call) {
    return Task.run(
        () -> {
          Stopwatch stopwatch = new Stopwatch();
          Throwable thrown = catchThrowable(call);
          Duration elapsed = stopwatch.elapsed();
          assertThat(thrown).isInstanceOf(RedisUnavailableException.class);
          assertThat(elapsed).isLessThan(wait.plus(MARGIN));
        });
  }
}
