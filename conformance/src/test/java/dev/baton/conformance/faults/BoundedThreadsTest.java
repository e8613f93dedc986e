package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LockTimeoutException;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import dev.baton.lock.Bridge;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.lock.LossReason;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs alone, because thousands of stages would take the cores from tests that keep time. */
@Tag("slow")
@Isolated
class BoundedThreadsTest extends SingleServerScenario {
  /** One pool at its limit, and the few other threads. */
  private static final int MAX_THREADS = 256 + 64;

  private final CompletableFuture<Void> gate = new CompletableFuture<>();

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "name-" + i).toList();
  }

  /** Returns once each stage is attached, so that none runs on the test's thread. */
  private CompletableFuture<Void> stages(Baton baton, int count, Consumer<Lease> stage)
      throws Exception {
    closeLater(() -> gate.complete(null));
    Lease inTheWay = baton.lockAll(names(count)).acquire(LONG);
    CompletableFuture<?>[] stages =
        names(count).stream()
            .map(name -> baton.lock(name).acquireAsync(LONG).thenAccept(stage))
            .toArray(CompletableFuture<?>[]::new);
    inTheWay.close();
    return CompletableFuture.allOf(stages);
  }

  @Test
  void aLostLockAllTakesOneThreadAndKeepsItsLocksUntilTheListenerIsDone() throws Exception {
    closeLater(() -> gate.complete(null));
    FaultProxy network = newNetwork();
    Baton baton = connect(network, LEASE);
    Lease all = baton.lockAll(names(1000)).acquire(LONG);
    CompletableFuture<LossReason> told = new CompletableFuture<>();
    all.onLost(
        reason -> {
          told.complete(reason);
          gate.join();
        });
    network.silence();
    assertThat(resultOf(told)).isEqualTo(LossReason.EXPIRED);
    throughout(BRIEF, () -> assertThat(batonThreads().size()).isLessThan(100));
    network.heal();
    gate.complete(null);
  }

  @Test
  void thousandsOfStagesThatWaitForBatonAllFinishOnFewThreads() throws Exception {
    Baton baton = connect();
    RateLimiter limiter =
        baton.limiter("api", LimitOptions.defaults().timeout(LONG), Rate.parse("100000/s"));
    CompletableFuture<Void> all =
        stages(
            baton,
            5000,
            lease -> {
              gate.join();
              limiter.tryAcquireAsync("ann").join();
              baton
                  .lock("inner" + lease.token())
                  .acquireAsync(LONG)
                  .thenCompose(Lease::closeAsync)
                  .join();
              lease.closeAsync().join();
            });
    throughout(BRIEF, () -> assertThat(batonThreads().size()).isLessThan(MAX_THREADS));
    gate.complete(null);
    resultOf(all);
    assertThat(batonThreads().size()).isLessThan(MAX_THREADS);
  }

  @Test
  void stuckStagesHoldUpNoBlockingCallAndNoListener() throws Exception {
    Baton baton = connect();
    CompletableFuture<Void> stuck =
        stages(
            baton,
            500,
            lease -> {
              gate.join();
              lease.close();
            });
    Stopwatch stopwatch = new Stopwatch();
    baton.lockAll(List.of("a", "b", "c", "d")).acquire(LONG).close();
    baton.lock("a", LockOptions.defaults().bridge(Bridge.setNx("old:"))).acquire(LONG).close();
    assertThatThrownBy(() -> resultOf(baton.lock("name-0").acquireAsync(BRIEF)))
        .isInstanceOf(LockTimeoutException.class);
    Lease brief =
        baton.lock("b", LockOptions.defaults().maxHold(BRIEF)).acquireAsync(Duration.ZERO).get();
    assertLost(brief, LossReason.MAX_HOLD);
    assertThat(stopwatch.elapsed()).isLessThan(BRIEF.plus(MARGIN));
    assertThat(batonThreads().size()).isLessThan(MAX_THREADS);
    gate.complete(null);
    resultOf(stuck);
  }
}
