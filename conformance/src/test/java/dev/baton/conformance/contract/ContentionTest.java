package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Guarded;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContentionTest extends Contract {
  private final Guarded data = new Guarded();

  @Test
  void plainAndFairCallersOfThreeProcessesExcludeEachOtherWithRisingTokens() throws Exception {
    data.contend(
        Stream.of(connect(), connect(), connect())
            .flatMap(baton -> Stream.of(baton.lock(NAME), baton.lock(NAME), baton.fairLock(NAME)))
            .toList(),
        150);
    assertThat(data.uses()).isEqualTo(9 * 150);
  }

  @Test
  void timeOutAtAnyPointLeavesTheCallerWithTheLeaseOrNothingHeld() throws Exception {
    race((lock, nanos) -> lock.tryAcquire(Duration.ofNanos(nanos)));
  }

  @Test
  void cancellationAtAnyPointLeavesTheCallerWithTheLeaseOrNothingHeld() throws Exception {
    race(
        (lock, nanos) -> {
          CompletableFuture<Lease> request = lock.acquireAsync(LONG);
          LockSupport.parkNanos(nanos);
          return request.cancel(false) ? Optional.empty() : Optional.of(resultOf(request));
        });
  }

  @Test
  void interruptAtAnyPointLeavesTheCallerWithTheLeaseOrNothingHeld() throws Exception {
    race(
        (lock, nanos) -> {
          Task<Lease> caller = Task.call(() -> lock.acquire(LONG));
          LockSupport.parkNanos(nanos);
          caller.interrupt();
          try {
            return Optional.of(caller.result());
          } catch (InterruptedException expected) {
            return Optional.empty();
          }
        });
  }

  private interface Attempt {
    Optional<Lease> giveUpAfter(DistributedLock lock, long nanos) throws Exception;
  }

  /** Gives up at random moments around the grant. A hold left behind would block the last line. */
  private void race(Attempt attempt) throws Exception {
    Baton a = connect();
    Baton b = connect();
    List<Task<Void>> threads = new ArrayList<>();
    for (DistributedLock lock :
        List.of(a.lock(NAME), a.lock(NAME), b.lock(NAME), b.fairLock(NAME))) {
      Random random = new Random(threads.size());
      threads.add(
          Task.run(
              () -> {
                for (int granted = 0, tried = 0; granted < 10 || tried < 150; tried++) {
                  // On a busy machine no grant comes within 8 ms, so the moments then spread out.
                  int bits = random.nextInt(14, Math.min(24 + tried / 40, 32));
                  Optional<Lease> lease = attempt.giveUpAfter(lock, random.nextLong(1L << bits));
                  if (lease.isPresent()) {
                    granted++;
                    data.use(lease.get());
                    lease.get().close();
                  }
                }
              }));
    }
    for (Task<Void> thread : threads) {
      thread.result();
    }
    connect().lock(NAME).run(LONG, data::use);
  }
}
