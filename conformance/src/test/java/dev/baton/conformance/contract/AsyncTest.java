package dev.baton.conformance.contract;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LockTimeoutException;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AsyncTest extends Contract {
  @Test
  void futureFailsWhenTheWaitRunsOut() throws Exception {
    Lease lease = resultOf(connect().lock(NAME).acquireAsync(LONG));
    CompletableFuture<Lease> request = connect().lock(NAME).acquireAsync(BRIEF);
    assertThatThrownBy(() -> resultOf(request)).isInstanceOf(LockTimeoutException.class);
    lease.close();
  }

  @Test
  void cancellingLeavesTheQueue() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Lease> cancelled = enqueue(connect().lock(NAME));
    CompletableFuture<Lease> behind = enqueue(connect().lock(NAME));
    assertThat(cancelled.cancel(false)).isTrue();
    awaitWaiters(1);
    lease.close();
    resultOf(behind).close();
  }

  @Test
  void futureThatTheCallerTimesOutLeavesTheQueue() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Lease> request = enqueue(connect().lock(NAME)).orTimeout(1, MILLISECONDS);
    assertThatThrownBy(() -> resultOf(request)).isInstanceOf(TimeoutException.class);
    awaitWaiters(0);
    lease.close();
  }

  @Test
  void waitingTakesNoThreads() throws Exception {
    Lease lease = connect().lock(NAME).acquire(LONG);
    DistributedLock rival = connect().fairLock(NAME);
    List<CompletableFuture<Void>> requests =
        Stream.generate(() -> rival.acquireAsync(LONG).thenCompose(Lease::closeAsync))
            .limit(500)
            .toList();
    awaitWaiters(500);
    assertThat(batonThreads()).hasSizeBetween(1, 50);
    lease.close();
    for (CompletableFuture<Void> request : requests) {
      resultOf(request);
    }
  }

  @Test
  void dependentStageMayBlockOnAnotherLock() throws Exception {
    Baton baton = connect();
    Baton rival = connect();
    Lease outer = rival.lock("outer").acquire(LONG);
    Lease inner = rival.lock("inner").acquire(LONG);
    CompletableFuture<Void> both =
        enqueue(baton.lock("outer"))
            .thenAccept(
                lease -> {
                  baton.lock("inner").acquireAsync(LONG).join().close();
                  lease.close();
                });
    outer.close();
    awaitWaiters(1);
    assertThat(both).isNotDone();
    inner.close();
    resultOf(both);
  }

  @Test
  void lockIsFreeOnceCloseAsyncCompletes() throws Exception {
    DistributedLock rival = connect().lock(NAME);
    Lease lease = connect().lock(NAME).acquire(LONG);
    CompletableFuture<Void> closing = lease.closeAsync();
    assertThat(lease.isHeld()).isFalse();
    resultOf(closing);
    assertFree(rival);
  }
}
