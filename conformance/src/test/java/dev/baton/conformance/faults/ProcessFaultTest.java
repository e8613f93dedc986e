package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.conformance.Peer;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.lock.Lease;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Holders and waiters in real JVMs, under SIGKILL and SIGSTOP. */
class ProcessFaultTest extends SingleServerScenario {
  @Test
  void killedHolderLosesItsLockWithinOneLease() throws Exception {
    Peer holder = startPeer();
    long token = holder.acquire();
    CompletableFuture<Lease> waiter = enqueue(connect(LEASE).lock(NAME));
    holder.jvm().kill();
    Stopwatch stopwatch = new Stopwatch();
    try (Lease lease = resultOf(waiter)) {
      assertThat(stopwatch.elapsed()).isLessThan(ABOUT_ONE_LEASE);
      assertThat(lease.token()).isGreaterThan(token);
    }
  }

  @Test
  void processThatEndsWithoutClosingIsNotKeptAliveAndIsSweptAway() throws Exception {
    Peer holder = startPeer();
    connect(LEASE);
    holder.acquire();
    holder.jvm().send("return");
    assertThat(holder.jvm().awaitExit(LONG)).isZero();
    awaitNoEntries();
    eventually()
        .untilAsserted(
            () ->
                assertThat(deployment().fields())
                    .filteredOn(field -> field.startsWith("n"))
                    .hasSize(1));
  }

  @Test
  void anyNumberOfDeadWaitersDelayALiveOneByOneLeaseInAll() throws Exception {
    Peer doomed = startPeer();
    Lease first = connect(LEASE).lock(NAME).acquire(LONG);
    for (int client = 0; client < 4; client++) {
      assertThat(doomed.ask("request as another client")).isEqualTo("requested");
      for (int i = 0; i < 50; i++) {
        doomed.ask("request fairly");
      }
    }
    awaitWaiters(204);
    CompletableFuture<Lease> live = enqueue(connect(LEASE).lock(NAME));
    doomed.jvm().kill();
    Stopwatch stopwatch = new Stopwatch();
    first.close();
    resultOf(live).close();
    assertThat(stopwatch.elapsed()).isLessThan(ABOUT_ONE_LEASE);
  }

  @Test
  void frozenHolderWakesUpKnowingThatItLostAndCannotReleaseItsSuccessor() throws Exception {
    Peer holder = startPeer();
    long staleToken = holder.acquire();
    holder.jvm().freeze();
    long successorToken;
    try (Lease successor = connect(LEASE).lock(NAME).acquire(LONG)) {
      successorToken = successor.token();
      assertThat(successorToken).isGreaterThan(staleToken);
      // The question is there before it wakes, so no timer of its own need have run.
      holder.jvm().send("held?");
      holder.jvm().thaw();
      assertThat(holder.jvm().readLine(LONG)).isEqualTo("false");
      assertThat(holder.ask("await loss")).isEqualTo("EXPIRED");
      assertThat(holder.ask("release")).contains("LeaseLostException");
      assertBusy(connect(LEASE).lock(NAME));
    }
    assertThat(holder.acquire()).isGreaterThan(successorToken);
    assertThat(holder.ask("release")).isEqualTo("released");
  }

  @Test
  void grantToAFrozenWaiterIsVoidWhenItWakes() throws Exception {
    Peer sleeper = startPeer();
    Lease first = connect(LEASE).lock(NAME).acquire(LONG);
    sleeper.ask("request");
    awaitWaiters(1);
    CompletableFuture<Lease> behind = enqueue(connect(LEASE).lock(NAME));
    sleeper.jvm().freeze();
    first.close();
    Lease second = resultOf(behind);
    sleeper.jvm().thaw();
    awaitWaiters(1);
    second.close();
    assertThat(Long.parseLong(sleeper.ask("token"))).isGreaterThan(second.token());
    assertThat(sleeper.ask("release")).isEqualTo("released");
  }

  private Peer startPeer() throws InterruptedException {
    Peer peer = closeLater(new Peer(adapter(), redis().uri(), List.of()));
    assertThat(peer.greeting()).isEqualTo("connected");
    return peer;
  }
}
