package dev.baton.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.Backlog;
import dev.baton.engine.Timing;
import dev.baton.engine.table.Hold.State;
import dev.baton.lock.LossReason;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerTest implements Hold.Listener {
  private static final Demand SHARED = Demand.exclusive("sku", false, 0);
  private static final long STAMP = 7;

  private final Ledger ledger =
      new Ledger(new Session(new Timing(1_000_000_000)), "here", new Backlog(), this::told);
  private final List<Runnable> untold = new ArrayList<>();

  @Test
  void aLineHasOnePlaceAndOneHolder() {
    List<Hold> holds = askAndGrant(3);
    assertThat(ledger.places.all()).hasSize(1);
    assertThat(holds)
        .extracting(Hold::state)
        .containsExactly(State.HELD, State.WAITING, State.WAITING);
    ledger.release(holds.get(0), 0);
    assertThat(holds)
        .extracting(Hold::state)
        .containsExactly(State.CLOSED, State.HELD, State.WAITING);
  }

  @Test
  void aGrantThatNobodyAwaitsIsGivenBack() {
    Hold hold = ask();
    Place place = ledger.places.all().get(0);
    place.sent = true;
    ledger.refuse(hold, new Refusal.Withdrawn());
    ledger.granted(place.request, STAMP, 0, 0);
    assertThat(place.state).isEqualTo(Place.State.LEAVING);
    assertThat(hold.state()).isEqualTo(State.REFUSED);
  }

  @Test
  void aRevocationThatArrivesAfterAHandOverSparesTheNewHolder() {
    List<Hold> holds = askAndGrant(2);
    long request = ledger.places.all().get(0).request;
    ledger.release(holds.get(0), 0);
    ledger.revoke(request, 0);
    assertThat(holds.get(1).state()).isEqualTo(State.HELD);
    ledger.revoke(request, 1);
    assertThat(holds.get(1).loss()).isEqualTo(LossReason.REVOKED);
  }

  @Test
  void aTurnEndsOnTime() {
    List<Hold> holds = askAndGrant(2);
    ledger.release(holds.get(0), Ledger.TURN_NANOS);
    assertThat(holds).extracting(Hold::state).containsExactly(State.CLOSING, State.WAITING);
  }

  @Test
  void aTurnEndsBeforeItsTokensReachTheNextStamp() {
    List<Hold> holds = askAndGrant(1025);
    for (int i = 0; i < 1024; i++) {
      assertThat(holds.get(i).token()).isEqualTo(STAMP * 1024 + i);
      ledger.release(holds.get(i), 0);
    }
    assertThat(holds.get(1024).state()).isEqualTo(State.WAITING);
  }

  @Test
  void aLostHoldKeepsItsPlaceUntilItsHolderHasBeenTold() {
    Hold hold = askAndGrant(1).get(0);
    Place place = ledger.places.all().get(0);
    ledger.lose(hold, LossReason.MAX_HOLD);
    for (var effect = ledger.effects.takeAll(); effect != null; effect = effect.next) {
      effect.action.run();
    }
    assertThat(place.state).isEqualTo(Place.State.HELD);
    untold.forEach(Runnable::run);
    assertThat(place.state).isEqualTo(Place.State.LEAVING);
  }

  @Test
  void aWaiterPastTheLimitIsRefusedAtOnce() {
    for (int i = 0; i < Backlog.MOST_CALLS; i++) {
      assertThat(ask().state()).isEqualTo(State.WAITING);
    }
    assertThat(ask().refusal()).isInstanceOf(Refusal.Failed.class);
  }

  private Hold ask() {
    Hold hold = new Hold(SHARED, this);
    ledger.ask(hold, false, 0);
    return hold;
  }

  private List<Hold> askAndGrant(int callers) {
    List<Hold> holds = new ArrayList<>();
    while (holds.size() < callers) {
      holds.add(ask());
    }
    Place place = ledger.places.all().get(0);
    place.sent = true;
    ledger.granted(place.request, STAMP, 0, 0);
    return holds;
  }

  private void told(Place place) {
    ledger.places.leave(place);
  }

  @Override
  public void wake() {}

  @Override
  public void lost(Runnable told) {
    untold.add(told);
  }
}
