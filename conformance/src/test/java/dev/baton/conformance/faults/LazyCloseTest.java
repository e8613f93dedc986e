package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.observe.Inspector;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A close need not wait for Redis, so long as nobody can tell. */
class LazyCloseTest extends SingleServerScenario {
  private static final Duration ONE_WAY = Duration.ofMillis(250);

  /** Returns once Redis knows that this client, the only one so far, closes lazily. */
  private Baton connectLazily(FaultProxy network) {
    Baton baton = connect(network);
    awaitLazySessions(1);
    baton.lock("after that reply").tryAcquire().orElseThrow().close();
    return baton;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aClosedLockRefusesNoTryAcrossASlowLink(boolean holderIsFar) throws Exception {
    FaultProxy holders = newNetwork();
    FaultProxy rivals = newNetwork();
    Baton holder = connectLazily(holders);
    Baton rival = connect(rivals);
    Lease held = holder.lockAll(List.of("a", "b", "c", "d", "e", "f")).acquire(LONG);
    holders.delay(holderIsFar ? ONE_WAY : Duration.ZERO);
    rivals.delay(holderIsFar ? Duration.ZERO : ONE_WAY);

    assertThat(held.closeAsync()).as("with no reply").isDone();

    assertFree(rival.lock("f"));
  }

  @Test
  void aLockAllThatTakesSeveralBatchesToReleaseRefusesNoTryEither() throws Exception {
    FaultProxy network = newNetwork();
    Baton holder = connectLazily(network);
    Baton rival = connect();
    Lease held =
        holder.lockAll(IntStream.range(100, 1000).mapToObj(n -> "n" + n).toList()).acquire(LONG);
    network.delay(Duration.ofMillis(100));

    held.close();

    assertThat(entries()).as("its close has waited").isEmpty();
    assertFree(rival.lock("n999"));
  }

  @Test
  void listingsShowNoLockThatHasBeenClosed() throws Exception {
    FaultProxy network = newNetwork();
    Baton holder = connectLazily(network);
    Lease one = holder.lock(NAME).acquire(LONG);
    Lease other = holder.lock("other").acquire(LONG);
    try (Inspector inspector = builder().inspect()) {
      assertThat(inspector.locks("*", 9)).hasSize(2);
      network.delay(ONE_WAY);

      one.close();
      assertThat(inspector.locksNamed(NAME)).isEmpty();
      other.close();
      assertThat(inspector.locks("*", 9)).isEmpty();
    }
  }

  @Test
  void aHoldThatHasRefusedATryWaitsForRedisAsItCloses() throws Exception {
    FaultProxy network = newNetwork();
    Lease held = connectLazily(network).lock(NAME).acquire(LONG);
    assertBusy(connect().lock(NAME));
    network.delay(ONE_WAY);

    held.close();

    assertThat(entries()).isEmpty();
  }

  @Test
  void aClientThatCannotBeAskedWaitsForRedisAsItCloses() throws Exception {
    redis().command("ACL", "SETUSER", "default", "-publish");
    FaultProxy network = newNetwork();
    Baton baton = connect(network);
    awaitSubscribers(1);
    Lease held = baton.lock(NAME).acquire(LONG);
    network.delay(ONE_WAY);

    held.close();

    assertThat(entries()).isEmpty();
  }

  @Test
  void aHolderThatDoesNotAnswerStillRefusesATry() throws Exception {
    FaultProxy network = newNetwork();
    Lease held = connectLazily(network).lock(NAME).acquire(LONG);
    network.silence();

    assertBusy(connect().lock(NAME));

    network.heal();
    held.close();
  }

  @Test
  void callersWhoKeepComingBackTakeTurnsAndTheirTokensRise() throws Exception {
    AtomicLong lastToken = new AtomicLong();
    AtomicLongArray holds = new AtomicLongArray(3);
    List<Task<Boolean>> callers = new ArrayList<>();
    for (int caller = 0; caller < holds.length(); caller++) {
      int own = caller;
      DistributedLock lock = connect().lock(NAME);
      callers.add(
          Task.call(
              () -> {
                while (IntStream.range(0, holds.length())
                    .anyMatch(each -> holds.get(each) < 3000)) {
                  try (Lease lease = lock.acquire(LONG)) {
                    assertThat(lastToken.getAndSet(lease.token())).isLessThan(lease.token());
                    holds.incrementAndGet(own);
                  }
                }
                return true;
              }));
    }
    for (Task<Boolean> caller : callers) {
      assertThat(caller.result()).isTrue();
    }
  }

  @Test
  void aProcessThatExitsRightAfterClosingLeavesTheLockFree() throws Exception {
    FaultProxy network = newNetwork();
    ChildJvm child =
        closeLater(ChildJvm.start(ClosesAndExits.class, adapter().name(), network.uri()));
    assertThat(child.readLine(LONG)).isEqualTo("held");
    awaitLazySessions(1);
    network.refuse();
    child.send("close");
    assertThat(child.readLine(LONG)).isEqualTo("closed");
    throughout(BRIEF, () -> assertThat(entries()).isNotEmpty());

    network.heal();

    awaitNoEntries();
  }

  public static final class ClosesAndExits {
    private ClosesAndExits() {}

    public static void main(String[] arguments) throws Exception {
      Baton baton =
          Baton.builder()
              .connector(Adapter.valueOf(arguments[0]).connector(arguments[1]))
              .namespace(NAMESPACE)
              .lease(ENDLESS_LEASE)
              .skipRecovery()
              .build();
      Lease lease = baton.lock(NAME).acquire(LONG);
      System.out.println("held");
      var unused = System.in.read();
      var ignored = lease.closeAsync();
      System.out.println("closed");
      System.exit(0);
    }
  }
}
