package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.DeadlockException;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeadlockTest extends Contract {
  /**
   * Each caller takes its own lock, and then the next one's. Returns what they were refused with.
   */
  private static List<String> refusalsInARing(List<DistributedLock> own, List<DistributedLock> next)
      throws Exception {
    CyclicBarrier allHoldOne = new CyclicBarrier(own.size());
    List<String> refusals = new CopyOnWriteArrayList<>();
    List<Task<Void>> callers =
        IntStream.range(0, own.size())
            .mapToObj(
                at ->
                    Task.run(
                        () -> {
                          try {
                            own.get(at)
                                .run(
                                    LONG,
                                    first -> {
                                      allHoldOne.await();
                                      next.get(at).run(LONG, second -> first.ensureHeld());
                                    });
                          } catch (DeadlockException e) {
                            refusals.add(e.getMessage());
                          }
                        }))
            .toList();
    for (Task<Void> caller : callers) {
      caller.result();
    }
    return refusals;
  }

  @Test
  void exactlyOneWaiterOfACycleGivesWay() throws Exception {
    Baton one = connect();
    Baton two = connect();
    assertThat(
            refusalsInARing(
                List.of(one.lock("a"), one.lock("b"), two.lock("c")),
                List.of(one.lock("b"), one.lock("c"), two.lock("a"))))
        .singleElement()
        .asString()
        .contains("\"a\"", "\"b\"", "\"c\"", "lockAll");
    assertThat(
            refusalsInARing(
                List.of(one.readWriteLock("a").read(), two.semaphore("b", 1)),
                List.of(one.semaphore("b", 1), two.readWriteLock("a").write())))
        .hasSize(1);
  }

  @Test
  void aLongWaitThatIsNoCycleGoesOn() throws Exception {
    Baton one = connect();
    Baton two = connect();
    Lease last = two.lock("c").acquire(LONG);
    Task<Void> middle =
        Task.run(() -> one.lock("b").run(LONG, held -> one.lock("c").run(LONG, lease -> {})));
    awaitWaiters(1);
    Task<Void> first =
        Task.run(() -> two.lock("a").run(LONG, held -> two.lock("b").run(LONG, lease -> {})));
    throughout(
        Duration.ofMillis(700), () -> assertThat(first.isDone() || middle.isDone()).isFalse());
    last.close();
    middle.result();
    first.result();
  }
}
