package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Task;
import dev.baton.id.CounterOptions;
import dev.baton.id.IdGenerator;
import dev.baton.lock.Lease;
import dev.baton.observe.Status;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A counter issues nothing that Redis gave it under a lease that has run out. */
class FrozenCounterTest extends SingleServerScenario {
  private static final Duration SHORT_LEASE = Duration.ofSeconds(1);

  @Test
  void aProcessFrozenInABurstDrawsNothingMoreFromItsBlock() throws Exception {
    ChildJvm child = closeLater(ChildJvm.start(Burst.class, adapter().name(), redis().uri()));
    assertThat(child.readLine(LONG)).isEqualTo("drawing");
    child.freeze();
    Thread.sleep(SHORT_LEASE.toMillis() + 100);
    child.thaw();
    assertThat(child.readLine(LONG)).isEqualTo("a new block");
  }

  @Test
  void strictNumbersAreAskedForAgainIfTheirAnswerOutlivesTheLease() throws Exception {
    FaultProxy network = newNetwork();
    Baton baton = connect(network, SHORT_LEASE);
    IdGenerator strict = baton.counter(NAME, () -> 0, CounterOptions.defaults().blockSize(1));
    Callable<String> daily = baton.daily(NAME, ZoneOffset.UTC, date -> 0)::next;
    assertThat(strict.nextId()).isEqualTo(1);
    assertThat(daily.call()).endsWith("01");
    CompletableFuture<Void> thaw = new CompletableFuture<>();
    Task<Long> id = frozenAfterItsRequest(strict::nextId, thaw);
    Task<String> number = frozenAfterItsRequest(daily, thaw);

    Lease witness = baton.lock(NAME).acquire(LONG);
    network.silence();
    resultOf(lossOf(witness));
    network.heal();
    eventually().until(() -> baton.status().state() == Status.State.CONNECTED);
    thaw.complete(null);

    assertThat(id.result()).isGreaterThan(2);
    assertThat(number.result()).doesNotEndWith("02");
  }

  /** Baton restores a caller's interrupt flag once the request is made, and there it stops. */
  private static <T> Task<T> frozenAfterItsRequest(Callable<T> call, CompletableFuture<Void> thaw)
      throws Exception {
    CompletableFuture<Void> frozen = new CompletableFuture<>();
    Task<T> task =
        Task.interrupted(
            () -> {
              frozen.complete(null);
              thaw.join();
            },
            call);
    resultOf(frozen);
    return task;
  }

  static final class Burst {
    private Burst() {}

    public static void main(String[] arguments) {
      IdGenerator counter =
          Baton.builder()
              .connector(Adapter.valueOf(arguments[0]).connector(arguments[1]))
              .lease(SHORT_LEASE)
              .skipRecovery()
              .build()
              .counter(NAME, () -> 0, CounterOptions.defaults().blockSize(1 << 30));
      counter.nextId();
      long beforeNanos = System.nanoTime();
      for (long drawn = 0; ; drawn++) {
        if (drawn == 100_000) {
          System.out.println("drawing");
        }
        long now = System.nanoTime();
        long id = counter.nextId();
        if (drawn >= 100_000 && now - beforeNanos > SHORT_LEASE.toNanos()) {
          System.out.println(id > 1 << 30 ? "a new block" : "the old block");
          return;
        }
        beforeNanos = now;
      }
    }
  }
}
