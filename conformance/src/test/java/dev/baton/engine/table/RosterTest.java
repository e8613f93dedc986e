package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.connection.ScriptCall;
import dev.baton.engine.state.Hold;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The conditions on a return, and on a removal from the roster, each in the order of events that
 * needs it.
 */
class RosterTest extends SteppedScenario {
  @BeforeEach
  void letBothSeeTheRoster() {
    long start = now;
    runUntil(() -> now - start > LEASE / 2, holder, rival);
  }

  /** One heartbeat, with all that follows from it. */
  private void heartbeat(SteppedClient client) {
    client.published(client.session.key);
    talk(client);
  }

  private void leave(SteppedClient client) {
    client.close();
    client.leave();
    talk(client);
  }

  @Test
  void aRecoveryEndsWithTheLastReturnAndNoTimePassing() {
    Hold held = ask(holder, 0);
    redis.flush();
    Hold other = ask(rival, "other", 0);
    assertThat(rival.pause().labels()).containsExactly("holder");

    heartbeat(holder);
    heartbeat(rival);

    assertThat(rival.isHeld(other)).isTrue();
    assertThat(holder.isHeld(held)).isTrue();
    assertThat(rival.isHeld(ask(rival, 0))).isFalse();
  }

  @Test
  void aClientReturnsOnlyOnceAllItsClaimsAreIn() {
    IntStream.range(0, 1500).forEach(n -> ask(holder, "n" + n, 0));
    redis.flush();
    Hold next = ask(rival, "n1499", 0);
    now += LEASE / 2; // So its heartbeats count while it is claiming.
    holder.tick();

    for (ScriptCall call; (call = holder.exchange.next()) != null; heartbeat(rival)) {
      exchange(call).run();
      witness(holder);
    }

    assertThat(rival.isServed()).isTrue();
    assertThat(rival.isHeld(next)).isFalse();
  }

  @Test
  void aRecoveryOutlastsTheValidityThatAClientGainsWhileClaiming() {
    Hold last = IntStream.range(0, 1500).mapToObj(n -> ask(holder, "n" + n, 0)).toList().get(1499);
    long start = now;
    redis.flush();
    Hold next = ask(rival, "n1499", 0);
    runUntil(() -> now - start > LEASE / 2, rival);
    holder.tick();
    for (int batch = 0;
        batch < 4;
        batch++) { // It is unknown to both scripts, joins, and claims some.
      exchange(holder.exchange.next()).run();
    }
    witness(holder);

    long lost = runUntil(() -> !holder.isHeld(last), rival);

    assertThat(lost - start).isGreaterThan(LEASE);
    assertThat(rival.isHeld(next)).isFalse();
  }

  @Test
  void aClientReturnsOnlyToAPrimaryThatItsWitnessNames() {
    redis.flush();
    heartbeat(rival);
    deposed = true;

    heartbeat(holder);
    heartbeat(rival);

    assertThat(rival.pause().labels()).containsExactly("holder");
  }

  @Test
  void aClientWhoseLeaseHasRunOutReturnsOneMarginLaterAndDoesNotVouch() {
    Hold held = ask(holder, 0);
    long lost = runUntil(() -> !holder.isHeld(held), rival);
    redis.flush();
    long back = runUntil(() -> now - lost > 2 * LEASE / 10, holder);
    assertThat(holder.isServed()).as("alone, with no voucher").isFalse();
    assertThat(holder.session.latest.vouchers()).isZero();

    assertThat(runUntil(rival::isServed, rival) - back).isLessThan(LEASE / 2);
  }

  @Test
  void theHoldersOfALostLeaseHaveOneMarginToStop() {
    Hold held = ask(holder, 0);
    long lost = runUntil(() -> !holder.isHeld(held), rival);
    redis.flush();
    Hold next = ask(rival, 0);

    assertThat(runUntil(() -> rival.isHeld(next), rival, holder) - lost)
        .isBetween(LEASE / 10, LEASE / 5);
  }

  /** Or it would return alone, with a roster that leads to nobody. */
  @Test
  void anIdleClientIsNotRemovedByAClockThatStepsForward() {
    leave(holder);
    heartbeat(rival);
    redis.clockAheadNanos = 100 * LEASE;

    SteppedClient newcomer = join("newcomer", LEASE);
    Hold held = ask(newcomer, 0);
    redis.flush();
    Hold next = ask(rival, 0);

    assertThat(rival.isHeld(next)).isTrue();
    assertThat(newcomer.isHeld(held)).isFalse();
  }

  @Test
  void tokensRisePastThoseOfAClientThatHasLeftThoughTheClockIsBehind() {
    redis.clockAheadNanos = 100 * LEASE;
    Hold held = ask(holder, 0);
    leave(holder);
    heartbeat(rival);
    redis.clockAheadNanos = 0;
    redis.flush();

    Hold next = ask(rival, 0);

    assertThat(rival.isHeld(next)).isTrue();
    assertThat(next.token()).isGreaterThan(held.token());
  }

  @Test
  void clientsThatAnOldCopyHasKeptApartMeetInOneRecovery() {
    leave(holder);
    leave(rival);
    redis.takeSnapshot();
    SteppedClient first = join("first", LEASE);
    Hold earlier = ask(first, 0);
    redis.restoreSnapshot();
    SteppedClient second = join("second", LEASE);
    Hold later = ask(second, 0);

    heartbeat(first);
    assertThat(first.pause().labels()).containsExactly("second");
    heartbeat(second);
    heartbeat(first);

    assertThat(first.isHeld(earlier)).isFalse();
    assertThat(second.isHeld(later)).isTrue();
  }

  @Test
  void aClientThatClosesAfterALossReturnsBeforeItLeavesButDoesNotVouch() {
    redis.flush();
    leave(holder);
    assertThat(holder.session.latest.vouchers()).isZero();

    Hold next = ask(rival, 0);

    assertThat(rival.isHeld(next)).isTrue();
  }
}
