package dev.baton.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.BatonException;
import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.state.Hold.State;
import dev.baton.engine.store.EventMonitor;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.Refusal;
import dev.baton.engine.store.StoreShard;
import dev.baton.engine.store.StoreShard.Request;
import dev.baton.lock.LossReason;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The local state by itself. The test plays the store, and the clock. */
class LocalLockStateTest implements Hold.Listener, StoreShard, EventMonitor.Store {
  private static final LockSpec SHARED = LockSpec.exclusive("sku", false, 0);
  private static final long TOKEN = 7 * 1024;

  private final EventMonitor monitor = new EventMonitor(() -> this.now, this, error -> {});
  private final LockShard shard = new LockShard(this, "here", new Backlog());
  private final Map<Request, StoreShard.Listener> wanted = new LinkedHashMap<>();
  private final List<Runnable> untold = new ArrayList<>();
  private long now;

  @Test
  void aQueueHasOneRequestAndOneHolder() {
    List<Hold> holds = askAndGrant(3);

    assertThat(wanted).hasSize(1);
    assertThat(holds)
        .extracting(Hold::state)
        .containsExactly(State.HELD, State.WAITING, State.WAITING);
    release(holds.get(0));
    assertThat(holds)
        .extracting(Hold::state)
        .containsExactly(State.CLOSED, State.HELD, State.WAITING);
  }

  @Test
  void aQueueWithNobodyInItHasNoRequest() {
    Hold hold = ask();

    shard.refuse(hold, new Refusal.Withdrawn());

    assertThat(wanted).isEmpty();
    assertThat(hold.state()).isEqualTo(State.REFUSED);
  }

  @Test
  void aRevocationThatArrivesAfterAHandOverSparesTheNewHolder() {
    List<Hold> holds = askAndGrant(2);
    release(holds.get(0));

    tell(listener -> listener.revoked(TOKEN));
    assertThat(holds.get(1).state()).isEqualTo(State.HELD);
    tell(listener -> listener.revoked(TOKEN + 1));
    assertThat(holds.get(1).loss()).isEqualTo(LossReason.REVOKED);
  }

  @Test
  void aTurnEndsOnTime() {
    List<Hold> holds = askAndGrant(2);

    now = LocalLockState.TURN_NANOS;
    release(holds.get(0));

    assertThat(holds).extracting(Hold::state).containsExactly(State.CLOSING, State.WAITING);
  }

  @Test
  void aTurnEndsBeforeItsTokensReachTheNextGrants() {
    List<Hold> holds = askAndGrant(1025);

    for (int i = 0; i < 1024; i++) {
      assertThat(holds.get(i).token()).isEqualTo(TOKEN + i);
      release(holds.get(i));
    }

    assertThat(holds.get(1024).state()).isEqualTo(State.WAITING);
  }

  @Test
  void aLostHoldKeepsItsRequestUntilItsHolderHasBeenTold() {
    shard.lose(askAndGrant(1).get(0), LossReason.MAX_HOLD);

    assertThat(wanted).hasSize(1);
    untold.forEach(Runnable::run);
    assertThat(wanted).isEmpty();
  }

  @Test
  void aWaiterPastTheLimitIsRefusedAtOnce() {
    for (int i = 0; i < Backlog.MAX_CALLS; i++) {
      assertThat(ask().state()).isEqualTo(State.WAITING);
    }

    assertThat(ask().refusal()).isInstanceOf(Refusal.Failed.class);
  }

  private Hold ask() {
    Hold hold = new Hold(SHARED, null, this);
    shard.ask(hold, false, SendMode.QUEUE);
    return hold;
  }

  private void release(Hold hold) {
    shard.release(hold, SendMode.QUEUE);
  }

  private List<Hold> askAndGrant(int callers) {
    List<Hold> holds = Stream.generate(this::ask).limit(callers).toList();
    tell(listener -> listener.granted(TOKEN, 0, now));
    return holds;
  }

  private void tell(Consumer<StoreShard.Listener> event) {
    monitor.run(time -> event.accept(wanted.values().iterator().next()));
  }

  @Override
  public Request want(
      LockSpec spec, boolean tryOnly, Request beside, StoreShard.Listener listener) {
    Request request = new Request() {};
    wanted.put(request, listener);
    return request;
  }

  @Override
  public void drop(Request request, Runnable done) {
    wanted.remove(request);
  }

  @Override
  public void lost(Runnable told) {
    untold.add(told);
  }

  @Override
  public EventMonitor monitor() {
    return monitor;
  }

  // The state needs nothing more.

  @Override
  public void wake() {}

  @Override
  public Timing timing() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long roundTripNanos() {
    return 0;
  }

  @Override
  public long unavailableNanos(long now) {
    return -1;
  }

  @Override
  public long downNanos(long time) {
    return 0;
  }

  @Override
  public BatonException unavailable(String what) {
    return new BatonException(what);
  }

  @Override
  public void expire() {}

  @Override
  public void reset(BatonException cause) {}

  @Override
  public SendMode modeForWork(SendMode offered) {
    return null;
  }

  @Override
  public void send(SendMode mode) {}
}
