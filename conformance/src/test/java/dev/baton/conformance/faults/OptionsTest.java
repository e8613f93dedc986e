package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.baton.Baton;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.id.CounterOptions;
import dev.baton.id.DailyFormat;
import dev.baton.limit.LimitOptions;
import dev.baton.lock.Bridge;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.lock.LossReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Every kind of lock takes the same options. */
class OptionsTest extends SingleServerScenario {
  private static final LockOptions LIMITED = LockOptions.defaults().maxHold(Duration.ofSeconds(1));

  @Test
  void aMaxHoldEndsEveryKindOfHold() throws Exception {
    Baton baton = connect();
    List<Lease> leases = new ArrayList<>();
    for (DistributedLock lock :
        List.of(
            baton.readWriteLock("a", LIMITED).read(),
            baton.readWriteLock("b", LIMITED).write(),
            baton.semaphore("c", 3, LIMITED).resize(4).permits(2),
            baton.lockAll(List.of("d", "e"), LIMITED))) {
      leases.add(lock.acquire(LONG));
    }

    for (Lease lease : leases) {
      assertLost(lease, LossReason.MAX_HOLD);
    }
  }

  @Test
  void lockAllStartsOverIfItsFirstLockEndsWhileItWaits() throws Exception {
    Lease blocker = connect().lock("b").acquire(LONG);
    Baton baton = connect();
    CompletableFuture<Lease> all = enqueue(baton.lockAll(List.of("a", "b"), LIMITED));
    baton.lock("a").acquire(LONG).close();

    blocker.close();

    assertLost(resultOf(all), LossReason.MAX_HOLD);
  }

  @Test
  void aBridgeIsForLocksWithOneHolder() throws Exception {
    Baton baton = connect();
    LockOptions bridged = LockOptions.defaults().bridge(Bridge.setNx("old:"));

    baton
        .lockAll(List.of("a", "b"), bridged)
        .run(LONG, lease -> assertThat(redis().list("KEYS", "old:*")).hasSize(2));
    assertThatIllegalArgumentException().isThrownBy(() -> baton.readWriteLock(NAME, bridged));
    assertThatIllegalArgumentException().isThrownBy(() -> baton.semaphore(NAME, 2, bridged));
  }

  @Test
  void optionsAreValues() {
    assertThat(LIMITED)
        .isEqualTo(LockOptions.defaults().maxHold(Duration.parse("PT1S")))
        .isNotEqualTo(LockOptions.defaults());
    assertThat(LimitOptions.defaults().prepaid(5)).isEqualTo(LimitOptions.defaults().prepaid(5));
    assertThat(CounterOptions.defaults().blockSize(5)).isNotEqualTo(CounterOptions.defaults());
    assertThat(DailyFormat.defaults().prefix("SO-").width(4)).isEqualTo(new DailyFormat("SO-", 4));
  }
}
