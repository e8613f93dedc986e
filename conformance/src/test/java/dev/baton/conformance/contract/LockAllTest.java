package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LockTimeoutException;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

class LockAllTest extends Contract {
  private static final List<String> BOTH = List.of("b", "a");

  @Test
  void transfersInOppositeOrdersNeitherDeadlockNorOverlap() throws Exception {
    AtomicInteger moved = new AtomicInteger();
    List<Task<Void>> threads = new ArrayList<>();
    for (List<String> accounts : List.of(BOTH, List.of("a", "b"))) {
      DistributedLock lock = connect().lockAll(accounts);
      for (int i = 0; i < 2; i++) {
        threads.add(
            Task.run(
                () -> {
                  for (int n = 0; n < 50; n++) {
                    lock.run(LONG, lease -> moved.set(moved.get() + 1));
                  }
                }));
      }
    }
    for (Task<Void> thread : threads) {
      thread.result();
    }
    assertThat(moved).hasValue(200);
  }

  @Test
  void itKeepsAllOrNoneInEveryStyle() throws Exception {
    DistributedLock both = connect().lockAll(BOTH);
    Baton rival = connect();
    try (Lease last = rival.lock("b").acquire(LONG)) {
      assertBusy(both);
      assertFree(rival.lock("a"));
      assertThatThrownBy(() -> both.acquire(BRIEF)).isInstanceOf(LockTimeoutException.class);
      assertFree(rival.lock("a"));
      assertThatThrownBy(() -> resultOf(both.acquireAsync(BRIEF)))
          .isInstanceOf(LockTimeoutException.class);
      assertFree(rival.lock("a"));
      enqueue(both).cancel(false);
      rival.lock("a").acquire(LONG).close();
      last.ensureHeld();
    }
    try (Lease lease = resultOf(both.acquireAsync(LONG))) {
      assertThat(BOTH).allSatisfy(name -> assertBusy(rival.lock(name)));
      assertThat(lease.token("a")).isPositive();
      assertThatIllegalStateException()
          .isThrownBy(lease::token)
          .withMessageContaining("token(name)");
      assertThatIllegalArgumentException().isThrownBy(() -> lease.token("c"));
    }
  }

  @Test
  void itSharesTheThreadsCountWithEachSingleLock() throws Exception {
    Baton baton = connect();
    Lock both = baton.lockAll(BOTH).asLock();
    baton
        .lock("a")
        .run(
            LONG,
            a -> {
              assertThatThrownBy(both::unlock).isInstanceOf(IllegalMonitorStateException.class);
              long token = baton.lockAll(BOTH).call(Duration.ZERO, all -> all.token("a"));
              assertThat(token).isEqualTo(a.token());
              assertThat(both.tryLock()).isTrue();
              both.unlock();
              assertFree(baton.lock("b"));
              a.ensureHeld();
            });
  }

  @Test
  void duplicatesCountOnceAndNothingIsAlwaysFree() throws Exception {
    Baton baton = connect();
    assertFree(baton.lockAll(List.of("a", "a")));
    try (Lease nothing = baton.lockAll(List.of()).acquire(Duration.ZERO)) {
      assertThat(nothing.isHeld()).isTrue();
      assertFree(baton.lockAll(List.of()));
    }
  }

  @Test
  void aLossIsToldOnce() throws Exception {
    Baton baton = connect();
    Lease lease = baton.lockAll(BOTH).acquire(LONG);
    AtomicInteger told = new AtomicInteger();
    lease.onLost(reason -> told.incrementAndGet());
    baton.close();
    assertLost(lease, LossReason.CLOSED);
    assertThat(told).hasValue(1);
  }
}
