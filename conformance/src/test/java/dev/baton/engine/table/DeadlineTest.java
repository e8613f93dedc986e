package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The exact moments at which a hold ends and the next begins, on a stepped clock. */
class DeadlineTest extends SteppedScenario {
  @Test
  void aCutOffHolderGivesUpOneMarginBeforeItsRivalEntersWithinOneLease() {
    Hold held = ask(holder, 0);
    long lastHeartbeat = now;
    Hold next = ask(rival, 0);
    long lost = runUntil(() -> !holder.isHeld(held), rival);
    long entered = runUntil(() -> rival.isHeld(next), rival);
    assertThat(entered - lost).isGreaterThanOrEqualTo(LEASE / 10);
    assertThat(entered - lastHeartbeat).isLessThanOrEqualTo(LEASE);
  }

  @Test
  void validityCountsFromWhenTheHeartbeatWasSent() {
    Hold held = ask(holder, 0);
    Runnable reply = heartbeatWithSlowReply();
    now += LEASE / 2;
    reply.run();
    now += LEASE * 2 / 5;
    assertThat(holder.isHeld(held)).isFalse();
  }

  @Test
  void aHeartbeatAnsweredAfterTheDeadlineRevivesNothing() {
    Hold held = ask(holder, 0);
    Runnable reply = heartbeatWithSlowReply();
    now += LEASE * 3 / 5;
    reply.run();
    assertThat(holder.isHeld(held)).isFalse();
  }

  @Test
  void redisEndsALimitedHoldWhoseHolderIsNeverTold() {
    long start = now;
    ask(holder, LEASE / 10);
    Hold next = ask(rival, 0);
    long entered = runUntil(() -> rival.isHeld(next), holder, rival);
    assertThat(entered - start).isBetween(LEASE / 5, LEASE / 4);
  }

  @Test
  void redisEndsEveryLimitedReaderOfOneClient() {
    for (int i = 0; i < 3; i++) {
      ask(holder, LockSpec.of(Kind.READ, "prices", LEASE / 10));
    }
    long start = now;
    Hold writer = ask(rival, LockSpec.of(Kind.WRITE, "prices", 0));

    assertThat(runUntil(() -> rival.isHeld(writer), rival) - start).isBetween(LEASE / 5, LEASE / 3);
  }

  @Test
  void joiningAgainRenewsNothingUntilTheHoldsAreClaimedBack() {
    Hold held = ask(holder, 0);
    redis.flush();
    now += LEASE / 2;
    holder.tick();
    exchange(holder.exchange.next()).run(); // Redis does not know the identity.
    exchange(holder.exchange.next()).run(); // The join; the claim never leaves.
    witness(holder);
    now += LEASE * 2 / 5;
    assertThat(holder.isHeld(held)).isFalse();
  }

  @Test
  void tokensRiseAfterAFlushEvenIfTheClockOfRedisWentBack() {
    Hold before = ask(holder, 0);
    holder.locks.release(before, SendMode.QUEUE);
    redis.flush();
    redis.clockAheadNanos = -10 * LEASE;
    Hold after = ask(holder, 0);
    runUntil(() -> holder.isHeld(after), holder);
    assertThat(after.token()).isGreaterThan(before.token());
  }

  @Test
  void recoveryLastsTheLongestLeaseThatAnyClientRemembers() {
    SteppedClient hasty = join("hasty", LEASE / 10);
    runUntil(hasty::isServed, hasty, holder);
    Hold held = ask(holder, 0);
    redis.flush();
    Hold next = ask(hasty, 0);
    runUntil(() -> hasty.isHeld(next), hasty);
    assertThat(holder.isHeld(held)).isFalse();
  }

  @Test
  void aPrimaryThatSentinelElectsAgainRecovers() {
    SteppedClient witnessed = join("witnessed", LEASE);
    runUntil(() -> witnessed.isServed(), witnessed, holder);
    configEpoch += 2;
    runUntil(() -> witnessed.pause() != null, witnessed);
  }

  @Test
  void aNodeThatHasFinishedImportingTheTableRecovers() {
    redis.importing = true;
    runUntil(() -> holder.pause() != null, holder);
    runUntil(() -> holder.isServed(), holder);
    redis.importing = false;
    runUntil(() -> holder.session.recoveries == 3, holder);
  }

  @Test
  void aDeposedPrimaryExpiresNobodyWhoHasMovedOn() {
    SteppedClient left = join("left behind", LEASE);
    ask(holder, 0);
    Hold next = ask(left, 0);
    long moved = now;
    runUntil(() -> now - moved > LEASE / 2, left);

    deposed = true;

    runUntil(() -> left.isHeld(next) || now - moved > 2 * LEASE, left);
    assertThat(next.state()).isEqualTo(Hold.State.WAITING);
  }

  /** The rival, who is idle, sees a clock that is right before and after. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClockSetBackAndForwardBetweenTwoHeartbeatsEndsNoLeaseEarly(boolean newcomer) {
    long start = now;
    runUntil(() -> now - start > LEASE / 2, holder, rival);
    assertThat(rival.isHeld(ask(rival, "another", 0))).isTrue();
    now += LEASE * 3 / 10;
    redis.clockAheadNanos = -LEASE * 3 / 10 + STEP;
    SteppedClient taker = newcomer ? join("newcomer", LEASE, true) : holder;
    Hold held = ask(taker, 0);
    long renewed = now;
    redis.clockAheadNanos = 0;
    Hold next = ask(rival, 0);

    assertThat(runUntil(() -> rival.isHeld(next), rival) - renewed).isGreaterThan(LEASE * 97 / 100);
    assertThat(taker.isHeld(held)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(longs = {3, 60})
  void aHolderThatHasMissedAStepForwardDoesNotVouchForTheClock(long tenths) {
    long step = LEASE * tenths / 10;
    now += LEASE / 3 + 1;
    holder.tick();
    talk(holder);
    redis.clockAheadNanos = step;
    assertThat(rival.isHeld(ask(rival, "another", 0))).isTrue();
    now += LEASE * 3 / 10 + STEP;
    redis.clockAheadNanos = step - LEASE * 3 / 10;
    Hold held = ask(holder, 0);
    long renewed = now;
    redis.clockAheadNanos = step;
    Hold next = ask(rival, 0);

    assertThat(runUntil(() -> rival.isHeld(next), rival) - renewed).isGreaterThan(LEASE * 97 / 100);
    assertThat(holder.isHeld(held)).isFalse();
  }

  @Test
  void anIdleClientFreesADeadHoldersLockAfterExactlyOneLease() {
    long start = now;
    runUntil(() -> now - start > LEASE / 2, holder, rival);
    assertThat(rival.isHeld(ask(rival, "another", 0))).isTrue();
    now += STEP;
    ask(holder, 0);
    long died = now;
    runUntil(() -> now - died >= LEASE, rival);
    assertThat(rival.isHeld(ask(rival, 0))).isTrue();
  }

  @Test
  void aNewcomerWaitsOneLeaseForAHolderThatDiedLongAgo() {
    ask(holder, 0);
    now += 100 * LEASE;
    long joined = now;
    SteppedClient newcomer = join("newcomer", LEASE);
    Hold next = ask(newcomer, 0);
    assertThat(runUntil(() -> newcomer.isHeld(next), newcomer) - joined)
        .isBetween(LEASE * 98 / 100, LEASE);
  }

  @Test
  void redisEndsALongLimitedHoldWhoseHolderFreezesNearItsEnd() {
    long start = now;
    ask(holder, 5 * LEASE / 2);
    runUntil(() -> now - start > 12 * LEASE / 5, holder, rival);
    Hold next = ask(rival, 0);
    long entered = runUntil(() -> rival.isHeld(next), rival);
    assertThat(entered - start).isBetween(LEASE * 26 / 10, LEASE * 27 / 10);
  }

  private Runnable heartbeatWithSlowReply() {
    now += LEASE / 3 + 1;
    holder.tick();
    Runnable reply = exchange(holder.exchange.next());
    return () -> {
      reply.run();
      witness(holder);
    };
  }
}
