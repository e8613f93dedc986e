package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.connection.ScriptCall;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.engine.topology.Heartbeat;
import dev.baton.redis.Address;
import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** The exact moments at which a hold ends and the next begins, on a stepped clock. */
class DeadlineTest implements Hold.Listener {
  private static final long LEASE = MILLISECONDS.toNanos(10_000);
  private static final long STEP = MILLISECONDS.toNanos(20);

  private final RedisServer server = RedisServer.start();
  private final Jedis jedis = new Jedis("127.0.0.1", server.port());
  private final SteppedRedis.Server redis;
  private final SteppedClient holder;
  private final SteppedClient rival;
  private long now;
  private long configEpoch;
  private boolean deposed;

  DeadlineTest() throws IOException {
    redis = new SteppedRedis(jedis).new Server();
    holder = join("holder", LEASE);
    rival = join("rival", LEASE);
    runUntil(() -> holder.nanosUntilReady() == 0 && rival.nanosUntilReady() == 0, holder, rival);
  }

  @AfterEach
  void stop() {
    jedis.close();
    server.close();
  }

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
    Hold held = ask(holder, 0);
    redis.flush();
    Hold next = ask(hasty, 0);
    runUntil(() -> hasty.isHeld(next), hasty);
    assertThat(holder.isHeld(held)).isFalse();
  }

  @Test
  void aPrimaryThatSentinelElectsAgainRecovers() {
    SteppedClient witnessed = join("witnessed", LEASE);
    runUntil(() -> witnessed.nanosUntilReady() == 0, witnessed);
    configEpoch += 2;
    runUntil(() -> witnessed.nanosUntilReady() > LEASE * 9 / 10, witnessed);
  }

  @Test
  void aNodeThatHasFinishedImportingTheTableRecovers() {
    redis.importing = true;
    runUntil(() -> holder.nanosUntilReady() > 0, holder);
    runUntil(() -> holder.nanosUntilReady() == 0, holder);
    redis.importing = false;
    runUntil(() -> holder.nanosUntilReady() > LEASE * 9 / 10, holder);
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
    SteppedClient taker = newcomer ? join("newcomer", LEASE) : holder;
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

  private SteppedClient join(String name, long leaseNanos) {
    ClientConfig config =
        new ClientConfig(
            "test", new ClientIdentity(name, "", "", 0), name, new Timing(leaseNanos), false);
    SteppedClient table = new SteppedClient(config, 0, 1, () -> now);
    talk(table);
    return table;
  }

  private Hold ask(SteppedClient table, long maxHoldNanos) {
    return ask(table, "sku", maxHoldNanos);
  }

  private Hold ask(SteppedClient table, String name, long maxHoldNanos) {
    return ask(table, LockSpec.exclusive(name, false, maxHoldNanos));
  }

  private Hold ask(SteppedClient table, LockSpec spec) {
    Hold hold = new Hold(spec, null, this);
    table.locks.ask(hold, false, SendMode.QUEUE);
    talk(table);
    return hold;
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

  /** Runs the call now, and returns the arrival of its reply. */
  private Runnable exchange(ScriptCall call) {
    byte[] reply = redis.run(call, now, (channel, message) -> {});
    return () -> call.answered(reply, Address.UNDISCLOSED);
  }

  private void talk(SteppedClient table) {
    for (ScriptCall call; (call = table.exchange.next()) != null; ) {
      exchange(call).run();
      witness(table);
    }
  }

  private void witness(SteppedClient table) {
    Heartbeat heartbeat = table.exchange.takeHeartbeat();
    if (heartbeat != null && !deposed) {
      heartbeat.confirm().accept(configEpoch);
    }
  }

  /** Lets time pass, with only these clients in touch with Redis. */
  private long runUntil(BooleanSupplier done, SteppedClient... connected) {
    for (long start = now; !done.getAsBoolean(); ) {
      assertThat(now - start).as("time waited").isLessThan(3 * LEASE);
      now += STEP;
      for (SteppedClient table : connected) {
        table.tick();
        talk(table);
      }
    }
    return now;
  }

  @Override
  public void wake() {}

  @Override
  public void lost(Runnable told) {}
}
