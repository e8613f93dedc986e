package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.connection.ScriptCall;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.redis.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/**
 * Closes and tries in many orders, over links that lose nothing and have round trips of up to 500
 * ms.
 */
class LazyCloseOrderTest extends SteppedScenario {
  private static final long MILLI = MILLISECONDS.toNanos(1);

  private final Random random = new Random(1);
  private final NavigableMap<Long, List<Runnable>> arrivals = new TreeMap<>();
  private final Map<SteppedClient, Long> oneWayNanos = new HashMap<>();

  @Test
  void aTryThatBeginsAfterACloseHasReturnedIsNeverRefused() {
    int lazyCloses = 0;
    for (int round = 0; round < 150; round++) {
      passUntil(arrivals::isEmpty);
      oneWayNanos.put(holder, random.nextInt(3) * random.nextLong(126) * MILLI);
      oneWayNanos.put(rival, random.nextInt(3) * random.nextLong(126) * MILLI);
      Hold held = request(holder, false);
      passUntil(() -> holder.isHeld(held));
      Hold early = random.nextBoolean() ? request(rival, true) : null;
      long closeAt = now + random.nextInt(2) * random.nextLong(900) * MILLI;
      passUntil(() -> now >= closeAt);

      holder.locks.release(held, SendMode.QUEUE);
      lazyCloses += held.state() == Hold.State.CLOSED ? 1 : 0;
      passUntil(() -> held.state() == Hold.State.CLOSED);
      Hold late = request(rival, true);
      passUntil(
          () ->
              late.state() != Hold.State.WAITING
                  && (early == null || early.state() != Hold.State.WAITING));

      Hold winner = early != null && rival.isHeld(early) ? early : late;
      assertThat(rival.isHeld(winner)).as("round %d: %s", round, winner.refusal()).isTrue();
      assertThat(winner.token()).isGreaterThan(held.token());
      rival.locks.release(winner, SendMode.QUEUE);
      passUntil(rival::isEmpty);
    }
    assertThat(lazyCloses).isBetween(50, 149);
  }

  private Hold request(SteppedClient client, boolean tryOnly) {
    Hold hold = new Hold(LockSpec.exclusive("sku", false, 0), null, this);
    client.locks.ask(hold, tryOnly, SendMode.QUEUE);
    return hold;
  }

  private void passUntil(BooleanSupplier done) {
    for (long start = now; !done.getAsBoolean(); now += MILLI) {
      assertThat(now - start).as("time waited").isLessThan(LEASE);
      for (SteppedClient client : List.of(rival, holder)) {
        if (now % STEP == 0) {
          client.tick();
        }
        witness(client);
        for (ScriptCall call; (call = client.exchange.next()) != null; ) {
          carry(client, call);
        }
      }
      while (!arrivals.isEmpty() && arrivals.firstKey() <= now) {
        arrivals.pollFirstEntry().getValue().forEach(Runnable::run);
      }
    }
  }

  private void carry(SteppedClient client, ScriptCall call) {
    overLinkOf(
        client,
        () -> {
          byte[] reply =
              redis.run(
                  call,
                  now,
                  (channel, message) ->
                      List.of(holder, rival)
                          .forEach(each -> overLinkOf(each, () -> each.published(message))));
          overLinkOf(client, () -> call.answered(reply, Address.UNDISCLOSED));
        });
  }

  private void overLinkOf(SteppedClient client, Runnable arrival) {
    arrivals
        .computeIfAbsent(now + oneWayNanos.getOrDefault(client, 0L), first -> new ArrayList<>())
        .add(arrival);
  }
}
