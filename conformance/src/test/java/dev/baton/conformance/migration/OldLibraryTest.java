package dev.baton.conformance.migration;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.LockTimeoutException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Old and new code, side by side. */
@SuppressWarnings("LockNotBeforeTry") // Each test shows when the old lock is let go.
class OldLibraryTest extends SingleServerScenario {
  private Lock oldLock(OldLibrary library, String name) {
    return library.start(redis().port(), this::closeLater).apply(name);
  }

  private DistributedLock newLock(OldLibrary library, String name, Duration lease) {
    return connect(lease).lock(name, LockOptions.defaults().bridge(library.bridge));
  }

  @ParameterizedTest
  @EnumSource
  void eachKeepsTheOtherOut(OldLibrary library) throws Exception {
    Lock old = oldLock(library, NAME);
    DistributedLock lock = newLock(library, NAME, LEASE);

    old.lock();
    assertBusy(lock);
    assertThatThrownBy(() -> lock.acquire(BRIEF))
        .isInstanceOf(LockTimeoutException.class)
        .hasMessageContaining(library.bridge.key(NAME));
    CompletableFuture<Lease> waiter = lock.acquireAsync(LONG);
    throughout(BRIEF, () -> assertThat(waiter).isNotDone());
    old.unlock();

    try (Lease lease = resultOf(waiter)) {
      throughout(ABOUT_ONE_LEASE, () -> assertThat(old.tryLock()).isFalse());
      lease.ensureHeld();
    }
    assertThat(old.tryLock()).isTrue();
    old.unlock();
  }

  /** Unless it is woken, the waiter sleeps until the key would expire, which is minutes away. */
  @ParameterizedTest
  @CsvSource({"REDISSON, sku:42", "REDISSON, {sku}:42", "SPRING_PUB_SUB, sku:42"})
  void releaseWakesTheOldWaiter(OldLibrary library, String name) throws Exception {
    Lock old = oldLock(library, name);
    Lease lease = newLock(library, name, ENDLESS_LEASE).acquire(LONG);
    Task<Void> waiter =
        Task.run(
            () -> {
              old.lock();
              old.unlock();
            });
    eventually().until(this::oldCodeListens);
    throughout(BRIEF, () -> assertThat(waiter.isDone()).isFalse());
    lease.close();
    waiter.result();
  }

  private boolean oldCodeListens() {
    return !redis().list("PUBSUB", "CHANNELS", "*channel*").isEmpty()
        || statistic("pubsub_patterns") > 0;
  }

  @ParameterizedTest
  @EnumSource
  void noUpdateIsLostBetweenThem(OldLibrary library) throws Exception {
    Lock old = oldLock(library, NAME);
    Lock first = newLock(library, NAME, ENDLESS_LEASE).asLock();
    Lock second = newLock(library, NAME, ENDLESS_LEASE).asLock();
    redis().command("SET", "sold", "0");
    List<Task<Void>> sellers = new ArrayList<>();
    for (Lock lock : List.of(old, old, first, first, second)) {
      sellers.add(Task.run(() -> sell(lock, 20)));
    }
    for (Task<Void> seller : sellers) {
      seller.result();
    }
    assertThat(redis().command("GET", "sold")).isEqualTo("100");
  }

  private void sell(Lock lock, int times) throws InterruptedException {
    for (int i = 0; i < times; i++) {
      assertThat(lock.tryLock(LONG.toSeconds(), SECONDS)).isTrue();
      try {
        int sold = Integer.parseInt(redis().command("GET", "sold"));
        Thread.sleep(2); // Room for a second holder to do harm.
        redis().command("SET", "sold", Integer.toString(sold + 1));
      } finally {
        lock.unlock();
      }
    }
  }
}
