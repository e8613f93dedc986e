package dev.baton.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What Baton sends to Redis, counted and not timed. */
class TrafficTest extends SingleServerScenario {
  @Test
  void loneCallerMakesOneCallToTakeAndAtMostOneToRelease() {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network).lock(NAME);
    long before = network.scriptCalls();
    for (int i = 0; i < 50; i++) {
      assertFree(lock);
    }
    assertThat(network.scriptCalls() - before).isBetween(50L, 110L);
  }

  @Test
  void requestsThatArriveTogetherTravelTogether() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network);
    network.delay(Duration.ofMillis(50));
    long before = network.scriptCalls();
    List<CompletableFuture<Lease>> requests = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      requests.add(baton.lock("name-" + i).acquireAsync(LONG));
    }
    for (CompletableFuture<Lease> request : requests) {
      resultOf(request).ensureHeld();
    }
    assertThat(network.scriptCalls() - before).isLessThan(200);
    baton.close();
  }

  @Test
  void lockPassesBetweenThreadsOfOneProcessWithoutRedis() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock lock = connect(network).lock(NAME);
    Lease first = lock.acquire(LONG);
    List<CompletableFuture<Void>> turns =
        Stream.generate(() -> lock.acquireAsync(LONG).thenCompose(Lease::closeAsync))
            .limit(3000)
            .toList();
    long before = network.scriptCalls();
    first.close();
    for (CompletableFuture<Void> turn : turns) {
      resultOf(turn);
    }
    assertThat(network.scriptCalls() - before).isLessThan(1000);
  }

  @Test
  void renewalCostsNoMoreForThousandsOfLocks() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network, LEASE);
    awaitLazySessions(1);
    List<CompletableFuture<Lease>> requests = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      requests.add(baton.lock("name-" + i).acquireAsync(LONG));
    }
    Lease last =
        resultOf(
            CompletableFuture.allOf(requests.toArray(CompletableFuture<?>[]::new))
                .thenCompose(all -> requests.get(1999)));
    long calls = network.scriptCalls();
    long commands = statistic("total_commands_processed");
    long bytes = statistic("total_net_input_bytes");
    throughout(LEASE.multipliedBy(2), last::ensureHeld);
    assertThat(network.scriptCalls() - calls)
        .as(
            "six heartbeats, each with a look at the endpoint, and half of them sent to both scripts")
        .isBetween(8L, 19L);
    assertThat(statistic("total_commands_processed") - commands).isLessThan(400);
    // One operation for each lock would be over 100 kB in every heartbeat.
    assertThat(statistic("total_net_input_bytes") - bytes).isLessThan(8000);
    assertThat(entries()).hasSize(2000);
    baton.close();
  }
}
