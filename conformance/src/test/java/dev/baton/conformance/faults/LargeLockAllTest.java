package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LockTimeoutException;
import dev.baton.conformance.OneTransaction;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Task;
import dev.baton.lock.Bridge;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.observe.BatonListener;
import dev.baton.observe.LockKind;
import dev.baton.observe.WaitOutcome;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Counts script calls, since a busy machine says little by the clock. */
class LargeLockAllTest extends SingleServerScenario {
  private static final List<String> NAMES =
      IntStream.range(1000, 1400).mapToObj(i -> "name-" + i).toList();

  private FaultProxy network;

  private Baton.Builder overASlowLink() {
    network = newNetwork();
    network.delay(Duration.ofMillis(1));
    return builder(network.uri());
  }

  /** One at a time, taking the locks would cost a call for each. */
  private void assertPipelined(Task.Work work) throws Exception {
    long before = network.scriptCalls();
    work.run();
    awaitNoEntries();
    assertThat(network.scriptCalls() - before).isLessThan(NAMES.size() * 3 / 4);
  }

  @Test
  void everyStyleTakesManyLocksInFewCalls() throws Exception {
    DistributedLock all = open(overASlowLink()).lockAll(NAMES);
    assertPipelined(() -> all.tryAcquire().orElseThrow().close());
    assertPipelined(() -> resultOf(all.acquireAsync(LONG).thenCompose(Lease::closeAsync)));
    assertPipelined(() -> all.run(LONG, outer -> all.run(Duration.ZERO, Lease::ensureHeld)));
    assertPipelined(
        () -> {
          Lock lock = all.asLock();
          assertThat(lock.tryLock()).isTrue();
          lock.unlock();
        });
  }

  @Test
  void aTransactionTakesAndReleasesThemInFewCalls() throws Exception {
    Baton baton = open(overASlowLink());
    OneTransaction transaction = new OneTransaction();
    transaction.joinTo(baton);
    transaction.begin();
    assertPipelined(
        () -> {
          baton.lock(NAMES.get(7)).acquire(LONG).close();
          baton.lockAll(NAMES).tryAcquire().orElseThrow().close();
          baton.lockAll(NAMES).run(Duration.ZERO, Lease::ensureHeld);
          assertThat(entries()).hasSameSizeAs(NAMES);
          transaction.end();
        });
  }

  @Test
  void aBridgeTakesManyOldKeysAtOnce() throws Exception {
    DistributedLock all = open(overASlowLink().bridge(Bridge.setNx("old:"))).lockAll(NAMES);
    network.delay(Duration.ofMillis(5));
    long before = network.scriptCalls();
    try (Lease lease = all.tryAcquire().orElseThrow()) {
      assertThat(network.scriptCalls() - before).isLessThan(NAMES.size() * 3 / 2);
      assertThat(redis().list("KEYS", "old:*")).hasSameSizeAs(NAMES);
      lease.ensureHeld();
    }
    assertThat(redis().list("KEYS", "old:*")).isEmpty();
  }

  @Test
  void aRefusalGivesEverythingBackInFewCalls() throws Exception {
    DistributedLock all = open(overASlowLink()).lockAll(NAMES);
    DistributedLock late = connect().lock(NAMES.get(390));
    assertPipelined(() -> late.run(LONG, held -> assertBusy(all)));
    assertPipelined(
        () ->
            late.run(
                LONG,
                held ->
                    assertThatThrownBy(() -> resultOf(all.acquireAsync(Duration.ZERO)))
                        .isInstanceOf(LockTimeoutException.class)
                        .hasMessageContaining(NAMES.get(390))));
  }

  @Test
  void itHoldsNoLaterNameWhileItWaitsAndListenersHearOfEachNameOnce() throws Exception {
    Queue<String> waits = new ConcurrentLinkedQueue<>();
    Queue<String> holds = new ConcurrentLinkedQueue<>();
    BatonListener listener =
        new BatonListener() {
          @Override
          public void waited(LockKind kind, String name, long nanos, WaitOutcome outcome) {
            waits.add(outcome == WaitOutcome.ACQUIRED ? name : outcome.name());
          }

          @Override
          public void held(LockKind kind, String name, long nanos) {
            holds.add(name);
          }
        };
    Lease inTheWay = connect().lock(NAMES.get(100)).acquire(LONG);
    CompletableFuture<Lease> all = enqueue(open(builder().listener(listener)).lockAll(NAMES));
    assertThat(entries()).filteredOn(field -> field.startsWith("x")).hasSize(101);
    inTheWay.close();
    resultOf(all).close();
    eventually().until(() -> waits.size() >= NAMES.size() && holds.size() >= NAMES.size());
    assertThat(waits).containsExactlyInAnyOrderElementsOf(NAMES);
    assertThat(holds).containsExactlyInAnyOrderElementsOf(NAMES);
  }
}
