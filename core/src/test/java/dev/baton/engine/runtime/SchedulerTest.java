package dev.baton.engine.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private final Scheduler scheduler = new Scheduler(Ticker.SYSTEM);
  private final CompletableFuture<Void> gate = new CompletableFuture<>();

  @AfterEach
  void close() {
    gate.complete(null);
    scheduler.close();
  }

  @Test
  void aTaskThatAnErrorCutShortRunsAgain() throws Exception {
    CountDownLatch done = new CountDownLatch(3);
    var unused = scheduler.after(0, failingOnce(done));
    scheduler.internal(failingOnce(done));
    scheduler.callback(failingOnce(done));
    assertThat(done.await(5, SECONDS)).isTrue();
  }

  @Test
  void aWaitEndsEvenIfTheTimerIsStuck() throws Exception {
    var unused = scheduler.after(0, gate::join);
    CompletableFuture.runAsync(() -> scheduler.sleep(MILLISECONDS.toNanos(100))).get(5, SECONDS);
  }

  @Test
  void timersRunInOrderUnlessTheyAreCancelled() throws Exception {
    List<String> ran = new CopyOnWriteArrayList<>();
    CountDownLatch done = new CountDownLatch(1);
    scheduler.after(SECONDS.toNanos(1) / 4, () -> ran.add("cancelled")).cancel(false);
    var unused = scheduler.after(0, () -> ran.add("first"));
    unused = scheduler.after(MILLISECONDS.toNanos(1), () -> ran.add("second"));
    unused = scheduler.after(MILLISECONDS.toNanos(300), done::countDown);
    assertThat(done.await(5, SECONDS)).isTrue();
    assertThat(ran).containsExactly("first", "second");
  }

  private static Runnable failingOnce(CountDownLatch done) {
    AtomicBoolean failed = new AtomicBoolean();
    return () -> {
      if (!failed.getAndSet(true)) {
        throw new StackOverflowError();
      }
      done.countDown();
    };
  }
}
