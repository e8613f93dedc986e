package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.lock.Lease;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LostWakeUpTest extends SingleServerScenario {
  @Test
  void withEveryMessageDroppedAWaiterEntersWithinASecond() throws Exception {
    FaultProxy network = newNetwork();
    network.dropMessages();
    Lease lease = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connect(network).lock(NAME));
    lease.close();
    Stopwatch stopwatch = new Stopwatch();
    Lease next = resultOf(waiter);
    assertThat(stopwatch.elapsed()).isLessThan(Duration.ofSeconds(1));
    next.close();
  }

  @Test
  void subscriptionsAndConnectionsDoNotGrowWithNames() throws Exception {
    Baton holder = connect();
    Baton rival = connect();
    List<CompletableFuture<Void>> waiters = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      holder.lock("name-" + i).acquire(LONG);
      waiters.add(rival.lock("name-" + i).acquireAsync(LONG).thenCompose(Lease::closeAsync));
    }
    awaitWaiters(200);
    awaitSubscribers(2);
    // Two for each Baton, and the one that asks.
    eventually().untilAsserted(() -> assertThat(statistic("connected_clients")).isEqualTo(5));
    holder.close();
    for (CompletableFuture<Void> waiter : waiters) {
      resultOf(waiter);
    }
  }

  @Test
  void silentlyDeadConnectionsAreReplacedInTimeToKeepTheHold() throws Exception {
    Duration lease = LEASE.multipliedBy(2);
    FaultProxy network = newNetwork();
    Baton baton = connect(network, lease);
    awaitSubscribers(1);
    List<String> deadSubscribers = subscriberIds();
    try (Lease held = baton.lock(NAME).acquire(LONG)) {
      network.silenceOpenConnections();
      throughout(lease, held::ensureHeld);
      assertBusy(connect(lease).lock(NAME));
    }
    // The second Baton accounts for one new subscriber.
    eventually()
        .untilAsserted(
            () ->
                assertThat(subscriberIds())
                    .filteredOn(id -> !deadSubscribers.contains(id))
                    .hasSize(2));
  }

  @Test
  void waiterKeepsItsPlaceAndItsSubscriptionComesBackAfterACut() throws Exception {
    FaultProxy network = newNetwork();
    Lease lease = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connect(network).lock(NAME));
    CompletableFuture<Lease> behind = enqueue(connect().lock(NAME));
    awaitSubscribers(3);
    network.refuse();
    awaitSubscribers(2);
    lease.close();
    network.heal();
    Lease next = resultOf(waiter);
    assertThat(behind).isNotDone();
    next.close();
    resultOf(behind).close();
    awaitSubscribers(3);
  }

  private List<String> subscriberIds() {
    return redis()
        .command("CLIENT", "LIST", "TYPE", "pubsub")
        .lines()
        .map(line -> line.substring(0, line.indexOf(' ')))
        .toList();
  }
}
