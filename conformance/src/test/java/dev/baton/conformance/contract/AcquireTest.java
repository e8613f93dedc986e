package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LockTimeoutException;
import dev.baton.conformance.Stopwatch;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AcquireTest extends Contract {
  @Test
  void holderExcludesOtherProcessesUntilItCloses() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    Lease lease = connect().lock(NAME).acquire(LONG);
    assertThat(lease.isHeld()).isTrue();
    assertThat(entries()).containsExactly("x" + NAME);
    assertBusy(rival);
    lease.close();
    assertFree(rival);
  }

  @Test
  void waiterEntersWhenTheHolderLeaves() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    Lease first = connect().lock(NAME).acquire(LONG);
    Task<Lease> waiter = Task.call(() -> rival.acquire(ChronoUnit.FOREVER.getDuration()));
    awaitWaiters(1);
    assertThat(waiter.isDone()).isFalse();
    first.close();
    waiter.result().close();
  }

  @Test
  void waitOfZeroTakesAFreeLockAndNoOther() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    Lease lease = connect().lock(NAME).acquire(Duration.ZERO);
    assertThat(rival.tryAcquire(Duration.ZERO)).isEmpty();
    assertThatThrownBy(() -> rival.acquire(Duration.ZERO)).isInstanceOf(LockTimeoutException.class);
    lease.close();
  }

  @Test
  void refusalComesOnlyAfterTheWholeWaitAndLeavesTheQueue() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    Lease lease = connect().lock(NAME).acquire(LONG);
    Stopwatch stopwatch = new Stopwatch();
    assertThat(rival.tryAcquire(BRIEF)).isEmpty();
    assertThat(stopwatch.elapsed()).isGreaterThanOrEqualTo(BRIEF);
    awaitWaiters(0);
    lease.close();
  }

  /** The quickest of three counts, since a busy machine can delay any one. */
  @Test
  void waitBehindAHolderInThisProcessEndsWhenItRunsOut() throws Exception {
    DistributedLock lock = connect().lock(NAME);
    Lease lease = lock.acquire(LONG);
    List<Duration> waits = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Stopwatch stopwatch = new Stopwatch();
      assertThat(lock.tryAcquire(Duration.ofMillis(50))).isEmpty();
      waits.add(stopwatch.elapsed());
    }
    lease.close();
    assertThat(Collections.min(waits)).isLessThan(Duration.ofSeconds(1));
  }

  @Test
  void timeOutNamesTheLockItsHolderAndTheQueue() throws Exception {
    Lease lease = open(builder().label("till-7")).lock(NAME).acquire(LONG);
    DistributedLock rival = connect().fairLock(NAME);
    List<CompletableFuture<Lease>> ahead = List.of(enqueue(rival), enqueue(rival), enqueue(rival));
    assertThatThrownBy(() -> connect().lock(NAME).acquire(BRIEF))
        .isInstanceOf(LockTimeoutException.class)
        .hasMessageContainingAll(NAME, "till-7", "pid " + ProcessHandle.current().pid())
        .hasMessageFindingMatch("held it for [\\d.]+ m?s")
        .hasMessageFindingMatch("\\b3 \\D*waiting");
    ahead.forEach(request -> request.cancel(false));
    lease.close();
  }

  @Test
  void twoHandlesTakenOnOneThreadExcludeEachOther() throws Exception {
    Baton baton = connect();
    Lease lease = baton.lock(NAME).acquire(LONG);
    assertBusy(baton.lock(NAME));
    assertBusy(baton.fairLock(NAME));
    assertThatThrownBy(() -> baton.lock(NAME).acquire(BRIEF))
        .isInstanceOf(LockTimeoutException.class);
    lease.close();
  }

  @Test
  void oneThreadHoldsAThousandNamesAndFreesEachAlone() throws Exception {
    Baton baton = connect();
    Baton rival = connect();
    List<Lease> leases = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      leases.add(baton.lock("name-" + i).acquire(LONG));
    }
    for (int i = 0; i < 1000; i++) {
      assertBusy(rival.lock("name-" + i));
      leases.get(i).close();
      assertFree(rival.lock("name-" + i));
    }
  }

  @Test
  void differentNamesAreDifferentLocksWhateverTheyContain() throws Exception {
    List<String> names =
        List.of(
            "a",
            "A",
            "a ",
            " ",
            "{a}",
            "{a}b",
            "a{b}",
            "{}",
            "}{",
            "a:b",
            "a::b",
            ":",
            "a\nb",
            "a\r\nb",
            "a\0b",
            "a\0",
            "库存",
            "庫存",
            "🔒",
            "?",
            "*",
            "%s",
            "'\"\\",
            "\u00e9",
            "e\u0301",
            "1",
            "01",
            "1.0",
            "format",
            "header",
            "clients",
            "n".repeat(1024),
            "n".repeat(1023) + "m");
    Baton baton = connect();
    Baton rival = connect();
    List<Lease> leases = new ArrayList<>();
    for (String name : names) {
      leases.add(baton.lock(name).tryAcquire().orElseThrow());
    }
    for (int i = 0; i < names.size(); i++) {
      CompletableFuture<Lease> waiter = enqueue(rival.lock(names.get(i)));
      leases.get(i).close();
      resultOf(waiter).close();
    }
  }

  @Test
  void namespacesShareNothing() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    assertFree(open(builder().namespace(deployment().namespace() + "-other")).lock(NAME));
    assertBusy(connect().lock(NAME));
    lease.close();
  }

  /** A session's field for lazy closing comes whenever its subscription does. */
  private List<String> lastingFields() {
    return deployment().fields().stream().filter(field -> !field.startsWith("y")).toList();
  }

  @Test
  void idleNamesLeaveNothingAndComeBackWithHigherTokens() throws Exception {
    Baton baton = connect();
    long before = baton.lock("name-0").call(LONG, Lease::token);
    awaitNoEntries();
    List<String> idle = lastingFields();
    for (int i = 0; i < 500; i++) {
      assertFree(baton.lock("name-" + i));
    }
    eventually().untilAsserted(() -> assertThat(lastingFields()).hasSameElementsAs(idle));
    assertThat((long) connect().lock("name-0").call(LONG, Lease::token)).isGreaterThan(before);
  }

  @Test
  void interruptEndsTheWaitAndLeavesTheQueue() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    Lease lease = connect().lock(NAME).acquire(LONG);
    Task<Lease> waiter = Task.call(() -> rival.acquire(LONG));
    awaitWaiters(1);
    waiter.interrupt();
    assertThatThrownBy(waiter::result).isInstanceOf(InterruptedException.class);
    awaitWaiters(0);
    lease.close();
  }

  @Test
  void interruptedThreadDoesNotBeginToWait() {
    DistributedLock lock = connect().lock(NAME);
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> lock.acquire(LONG)).isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void interruptedThreadCanTryAndCloseAndKeepsItsFlag() {
    DistributedLock lock = connect().lock(NAME);
    DistributedLock rival = connect().lock(NAME);
    Thread.currentThread().interrupt();
    lock.tryAcquire().orElseThrow().close();
    assertThat(Thread.interrupted()).isTrue();
    assertFree(rival);
  }
}
