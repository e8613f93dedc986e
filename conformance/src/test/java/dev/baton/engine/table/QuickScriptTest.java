package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.connection.ScriptCall;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The quick script skips much, but nothing that keeps a lock to one holder. */
class QuickScriptTest extends SteppedScenario {
  /** A clock that stood still would send every batch to the whole script. */
  @Override
  Runnable exchange(ScriptCall call) {
    now += 10_000;
    return super.exchange(call);
  }

  private void settle() {
    long start = now;
    runUntil(() -> now - start > LEASE / 2, holder, rival);
  }

  private Batch nextQuickBatch(SteppedClient client) {
    Batch batch = (Batch) client.exchange.next();
    assertThat(batch.isQuick()).isTrue();
    return batch;
  }

  private Hold request(SteppedClient client) {
    Hold hold = new Hold(LockSpec.exclusive("sku", false, 0), null, this);
    client.locks.ask(hold, false, SendMode.QUEUE);
    return hold;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itGrantsNothingAfterARestartFromASnapshot(boolean looksLikeRedis) {
    redis.looksLikeRedis = looksLikeRedis;
    join("has the whole script look at the server", LEASE);
    settle();
    redis.takeSnapshot();
    Hold held = ask(holder, 0);
    redis.restartFromSnapshot();

    Hold next = request(rival);
    exchange(nextQuickBatch(rival)).run();

    assertThat(holder.isHeld(held)).isTrue();
    assertThat(rival.isHeld(next)).isFalse();
  }

  @Test
  void aLateCopyOfARequestDoesNotTakeTheLockAgainAfterItsDrop() {
    settle();
    Hold held = request(holder);
    Batch request = nextQuickBatch(holder);
    exchange(request).run();
    assertThat(holder.isHeld(held)).isTrue();
    holder.locks.release(held, SendMode.QUEUE);
    exchange(nextQuickBatch(holder)).run();

    exchange(request).run();

    assertThat(redis.entries()).isEmpty();
  }

  @Test
  void aCallerWhoComesBackKeepsTheLockOnlyUntilItsDropHasLeft() {
    settle();
    Hold first = ask(holder, 0);
    holder.locks.release(first, SendMode.QUEUE);
    Hold second = request(holder);
    assertThat(holder.isHeld(second)).as("with no call to Redis").isTrue();
    assertThat(second.token()).isGreaterThan(first.token());

    holder.locks.release(second, SendMode.QUEUE);
    var unused = exchange(nextQuickBatch(holder)); // Its reply is still on the way.
    Hold rivals = ask(rival, 0);

    assertThat(holder.isHeld(request(holder))).isFalse();
    assertThat(rival.isHeld(rivals)).isTrue();
  }
}
