package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.conformance.Task;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunOnceTest extends Contract {
  private final Instant start = Instant.now();
  private final List<Integer> runs = new CopyOnWriteArrayList<>();

  @Test
  void eachTimeRunsOnceHoweverQuickTheJobAndHoweverLateAProcess() throws Exception {
    List<Task<Void>> processes =
        Stream.of(connect(), connect(), connect()).map(this::schedule).toList();
    for (Task<Void> process : processes) {
      process.result();
    }
    schedule(connect()).result();
    assertThat(runs).containsExactlyInAnyOrderElementsOf(IntStream.range(0, 30).boxed().toList());
  }

  @Test
  void theNextRunWaitsForOneThatOverruns() throws Exception {
    Baton other = connect();
    CompletableFuture<Task<Boolean>> next = new CompletableFuture<>();
    connect()
        .runOnce(
            NAME,
            start,
            lease -> {
              assertThat(other.runOnce(NAME, start, again -> runs.add(0))).isFalse();
              next.complete(
                  Task.call(() -> other.runOnce(NAME, start.plusSeconds(1), later -> runs.add(2))));
              awaitWaiters(1);
              runs.add(1);
            });
    assertThat(resultOf(next).result()).isTrue();
    assertThat(runs).containsExactly(1, 2);
  }

  @Test
  void aRunThatFailsIsNotRepeatedAndATimeFarAheadIsRefused() throws Exception {
    Baton baton = connect();
    assertThatThrownBy(
            () ->
                baton.runOnce(
                    NAME,
                    start,
                    lease -> {
                      throw new IOException("disk full");
                    }))
        .isInstanceOf(IOException.class);
    assertThat(baton.runOnce(NAME, start, lease -> runs.add(0))).isFalse();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.runOnce(NAME, start.plus(Duration.ofDays(1)), lease -> runs.add(0)))
        .withMessageContaining("scheduledFor");
  }

  private Task<Void> schedule(Baton baton) {
    return Task.run(
        () -> {
          for (int second : IntStream.range(0, 30).toArray()) {
            baton.runOnce(NAME, start.plusSeconds(second), lease -> runs.add(second));
          }
        });
  }
}
