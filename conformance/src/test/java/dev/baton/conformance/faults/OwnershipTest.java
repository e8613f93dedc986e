package dev.baton.conformance.faults;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.baton.Baton;
import dev.baton.conformance.OneTransaction;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.Lease;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

/** Threads and transactions agree on what a caller has. */
class OwnershipTest extends SingleServerScenario {
  private final OneTransaction transaction = new OneTransaction();

  private Baton connectInATransaction() {
    Baton baton = connect();
    transaction.joinTo(baton);
    transaction.begin();
    return baton;
  }

  @Test
  void aReadLockThatATransactionKeepsIsNotUpgradedByWaiting() throws Exception {
    DistributedReadWriteLock prices = connectInATransaction().readWriteLock(NAME);
    prices.read().run(LONG, lease -> {});

    assertThatIllegalStateException()
        .isThrownBy(() -> prices.write().run(BRIEF, lease -> {}))
        .withMessageContaining("Take the write lock first");
    assertThat(prices.write().asLock().tryLock()).isFalse();

    transaction.end();
    assertFree(prices.write());
  }

  @Test
  void aWriteLockThatATransactionKeepsLetsItReadAndWriteAgain() throws Exception {
    DistributedReadWriteLock prices = connectInATransaction().readWriteLock(NAME);
    long token = prices.write().call(LONG, Lease::token);

    assertFree(prices.read());
    prices.read().run(BRIEF, Lease::ensureHeld);

    prices.write().run(BRIEF, lease -> assertThat(lease.token()).isEqualTo(token));
    assertBusy(connect().readWriteLock(NAME).read());
    transaction.end();
  }

  @Test
  void aReaderThatTriesTheWriteLockGetsFalse() throws Exception {
    DistributedReadWriteLock prices = connect().readWriteLock(NAME);
    Lock write = prices.write().asLock();

    prices.read().run(LONG, lease -> assertThat(write.tryLock()).isFalse());
    prices.read().run(LONG, lease -> assertThat(write.tryLock(1, HOURS)).isFalse());
  }

  @Test
  void viewsOfOneLockAreEqual() {
    Baton baton = connect();

    assertThat(baton.lock(NAME).asLock())
        .isEqualTo(baton.fairLock(NAME).asLock())
        .hasSameHashCodeAs(baton.lock(NAME).asLock())
        .isNotEqualTo(baton.lock("other").asLock())
        .isNotEqualTo(baton.readWriteLock(NAME).write().asLock())
        .isNotEqualTo(connect().lock(NAME).asLock());
    assertThat(baton.readWriteLock(NAME).read().asLock())
        .isEqualTo(baton.readWriteLock(NAME).read().asLock())
        .isNotEqualTo(baton.readWriteLock(NAME).write().asLock());
    assertThat(baton.lockAll(List.of("a", "b")).asLock())
        .isEqualTo(baton.lockAll(List.of("b", "a")).asLock());
  }
}
