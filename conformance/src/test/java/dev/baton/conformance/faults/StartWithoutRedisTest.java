package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.conformance.Candidate;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Task;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import dev.baton.observe.Status;
import dev.baton.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

/** What a Baton hands out before it has first connected. */
class StartWithoutRedisTest extends SingleServerScenario {
  private final List<String> log = new CopyOnWriteArrayList<>();
  private FaultProxy network;

  private Baton startWithoutRedis() {
    network = newNetwork();
    network.refuse();
    return closeLater(builder(network.uri()).buildEvenIfDown());
  }

  private void letConnect(Baton baton) {
    network.heal();
    eventually().until(() -> baton.status().state() == Status.State.CONNECTED);
  }

  @Test
  void anElectionClosedBeforeTheFirstConnectionNeverLeads() throws Exception {
    try (Baton baton = startWithoutRedis()) {
      Election closed = baton.election(NAME, new Candidate("closed", log));
      Election open = baton.election(NAME, new Candidate("open", log));
      assertThat(closed.isLeader()).isFalse();
      open.stepDown();
      closed.close();
      letConnect(baton);
      eventually().until(open::isLeader);
      assertThat(closed.leader()).isPresent();
      open.close();
      assertThat(log).containsExactly("open starts", "open stops");
    }
  }

  @Test
  void whatNeedsNoRedisIsAnsweredAtOnce() {
    Baton baton = startWithoutRedis();
    DistributedLock lock = baton.lock(NAME);
    Lock jdk = lock.asLock();
    assertThatThrownBy(jdk::unlock).isInstanceOf(IllegalMonitorStateException.class);
    assertThatThrownBy(jdk::newCondition).isInstanceOf(UnsupportedOperationException.class);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.election("", new Candidate("nameless", log)));
    assertThatIllegalArgumentException().isThrownBy(() -> baton.lock(""));
    assertThat(lock).hasToString("lock \"sku:42\"");
    assertThat(lock.acquireAsync(LONG)).isCompletedExceptionally();
    baton.close();
    assertThatIllegalStateException().isThrownBy(() -> lock.acquireAsync(LONG));
    assertThatIllegalStateException()
        .isThrownBy(() -> baton.election(NAME, new Candidate("late", log)));
  }

  @Test
  void lockAllKeepsTheNamesThatItWasGiven() throws Exception {
    try (Baton baton = startWithoutRedis()) {
      List<String> names = new ArrayList<>(List.of(NAME));
      DistributedLock all = baton.lockAll(names);
      names.clear();
      letConnect(baton);
      try (Lease lease = all.acquire(LONG)) {
        assertThat(lease.token(NAME)).isPositive();
      }
    }
  }

  @Test
  void callsKeepToTheirOwnSettingsAndToInterrupts() {
    try (Baton baton = startWithoutRedis()) {
      LimitOptions open = LimitOptions.defaults().allowWhenUnavailable();
      assertThat(baton.limiter("api", open, Rate.parse("1/s")).tryAcquire("a").degraded()).isTrue();

      Task<Lease> waiter = Task.call(() -> baton.lock(NAME).acquire(LONG));
      eventually().until(waiter::isParked);
      waiter.interrupt();
      assertThatThrownBy(waiter::result).isInstanceOf(InterruptedException.class);
    }
  }

  @Test
  void theFirstRecoveryIsReportedAsOne() {
    network = newNetwork();
    network.refuse();
    try (Baton baton = withRecovery(network.uri(), ENDLESS_LEASE).buildEvenIfDown()) {
      network.heal();

      eventually().until(() -> baton.status().state() == Status.State.RECOVERING);
      assertThatThrownBy(baton.lock(NAME)::tryAcquire).hasMessageContaining("grants nothing for");
    }
  }
}
