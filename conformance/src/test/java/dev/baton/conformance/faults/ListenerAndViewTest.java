package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.limit.Decision;
import dev.baton.limit.Rate;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.lock.LossReason;
import dev.baton.observe.BatonListener;
import dev.baton.observe.LockInfo;
import dev.baton.observe.LockKind;
import dev.baton.observe.Status;
import dev.baton.observe.WaitOutcome;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ListenerAndViewTest extends SingleServerScenario {
  private final List<String> heard = new CopyOnWriteArrayList<>();

  private final class Thrower implements BatonListener {
    private void hear(String event) {
      heard.add(event);
      throw new IllegalStateException("a faulty listener");
    }

    @Override
    public void waited(LockKind kind, String name, long nanos, WaitOutcome outcome) {
      hear(outcome + " " + name);
    }

    @Override
    public void held(LockKind kind, String name, long nanos) {
      hear("held " + name);
    }

    @Override
    public void lost(LockKind kind, String name, LossReason reason) {
      hear(reason + " " + name);
    }

    @Override
    public void recovering() {
      hear("recovering");
    }

    @Override
    public void decided(String limiter, Decision decision) {
      hear(decision.allowed() + " " + limiter);
    }

    @Override
    public void tookIdBlock(String generator, long size) {
      hear("block " + generator);
    }
  }

  @Test
  void aListenerHearsEverythingAndItsExceptionsHarmNothing() throws Exception {
    Baton baton = open(withRecovery(redis().uri(), LEASE).listener(new Thrower()));
    Lease lease = baton.lock("a").acquire(LONG);
    assertBusy(baton.fairLock("a"));
    lease.close();
    assertLost(
        baton.lock("b", LockOptions.defaults().maxHold(BRIEF)).acquire(LONG), LossReason.MAX_HOLD);
    baton.limiter("api", Rate.parse("1/s")).tryAcquire("ann");
    baton.sequence("orders").nextId();
    eventually()
        .untilAsserted(
            () ->
                assertThat(heard)
                    .contains(
                        "recovering",
                        "ACQUIRED a",
                        "BUSY a",
                        "held a",
                        "MAX_HOLD b",
                        "true api",
                        "block orders"));
  }

  @Test
  void theViewShowsHoldersAndWaitersOverManyPages() throws Exception {
    Baton holder = open(builder().label("till"));
    Baton viewer = connect();
    Lease lease = holder.lock(NAME).acquire(LONG);
    var waiter = enqueue(viewer.lock(NAME));
    assertThat(viewer.status().state()).isEqualTo(Status.State.CONNECTED);
    LockInfo lock = viewer.locks(10).get(0);
    assertThat(lock).isEqualTo(new LockInfo(LockKind.LOCK, NAME, lock.holders(), 1, lock.queue()));
    assertThat(lock.holders())
        .singleElement()
        .satisfies(
            each -> {
              assertThat(each.label()).startsWith("till");
              assertThat(each.token()).isEqualTo(lease.token());
            });
    for (int i = 0; i < 600; i++) {
      holder.lock("many:" + i).acquire(LONG);
    }
    assertThat(viewer.locks(1000)).hasSize(601);
    assertThat(viewer.locks(7)).hasSize(7);
    holder.close();
    resultOf(waiter).close();
    assertThat(holder.status().state()).isEqualTo(Status.State.UNAVAILABLE);
  }
}
