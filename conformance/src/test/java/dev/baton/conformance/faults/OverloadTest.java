package dev.baton.conformance.faults;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.Topology;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import dev.baton.lock.Lease;
import dev.baton.observe.BatonListener;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.RedisCluster;
import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs alone, because a flood would take the cores from tests that keep time. */
@Tag("slow")
@Isolated
class OverloadTest {
  private static final List<String> SMALL_HEAP =
      List.of(
          "-Xmx192m", "-XX:+ExitOnOutOfMemoryError", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  @Test
  void pastTheLimitCallsAreRefusedOnTheSpotAndASmallHeapHolds() throws Exception {
    try (RedisCluster redis = RedisCluster.start(0, Topology.NO_DETECTION);
        ChildJvm flood = ChildJvm.start(SMALL_HEAP, Flood.class, redis.uri())) {
      assertThat(flood.readLine(ofMinutes(1))).isEqualTo("locks work again");
      redis.servers().forEach(RedisServer::kill);
      flood.send("Redis is gone");
      assertThat(flood.readLine(ofMinutes(1))).isEqualTo("limits time out again");
    }
  }

  static final class Flood {
    private static final int LIMIT = 100_000;
    private static final int NAMES = 1000;
    private static final Rate RATE = Rate.parse("1/s");

    private Flood() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
      Baton baton =
          Baton.builder()
              .uri(arguments[0])
              .lease(ofMinutes(5))
              .listener(new BatonListener() {})
              .skipRecovery()
              .build();
      waitForBusyLocks(baton);
      System.out.println("locks work again");
      assertThat(System.in.read()).isPositive();
      askADeadRedis(baton);
      System.out.println("limits time out again");
    }

    private static void waitForBusyLocks(Baton baton) throws InterruptedException {
      List<Lease> held =
          IntStream.range(0, NAMES)
              .mapToObj(i -> baton.lock("sku:" + i).tryAcquire().orElseThrow())
              .toList();
      flood(i -> baton.lock("sku:" + i % NAMES).acquireAsync(ofMinutes(1)))
          .forEach(waiter -> waiter.cancel(false));
      held.forEach(Lease::close);
      baton.lock("sku:0").acquire(ofSeconds(10)).close();
    }

    private static void askADeadRedis(Baton baton) {
      RateLimiter patient =
          baton.limiter("api", LimitOptions.defaults().timeout(ofSeconds(3)), RATE);
      // The exceptions are dropped at once, since their stack traces alone would fill the heap.
      assertThat(
              flood(
                  i ->
                      patient
                          .tryAcquireAsync("user:" + i)
                          .handle((decision, failure) -> failure.getCause().getClass())))
          .allMatch(call -> call.join() == RedisUnavailableException.class);
      RateLimiter hasty = baton.limiter("api", LimitOptions.defaults().timeout(ofMillis(1)), RATE);
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> hasty.tryAcquire("user:0"))
                      .isInstanceOf(RedisUnavailableException.class));
    }

    /** Makes a fifth more calls than may wait, and returns those that were taken. */
    private static List<CompletableFuture<?>> flood(IntFunction<CompletableFuture<?>> call) {
      List<CompletableFuture<?>> taken = new ArrayList<>();
      for (int i = 0; i < LIMIT * 6 / 5; i++) {
        Throwable refusal;
        try {
          CompletableFuture<?> future = call.apply(i);
          if (!future.isDone()) {
            taken.add(future);
            continue;
          }
          refusal = future.handle((value, failure) -> failure).join();
        } catch (BatonException e) {
          refusal = e;
        }
        assertThat(refusal.getMessage()).endsWith("calls are waiting already, which is the limit");
      }
      assertThat(taken.size()).isBetween(LIMIT, LIMIT * 21 / 20);
      return taken;
    }
  }
}
