package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.lock.DistributedSemaphore;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SemaphoreTest extends Contract {
  @Test
  void permitsGoInArrivalOrderAndADoubleReleaseAddsNone() throws Exception {
    DistributedSemaphore here = connect().semaphore(NAME, 3);
    DistributedSemaphore there = connect().semaphore(NAME, 3);
    Lease one = here.acquire(LONG);
    Lease two = there.permits(2).acquire(LONG);
    CompletableFuture<Lease> pair = enqueue(here.permits(2));
    CompletableFuture<Lease> single = enqueue(there);
    one.close();
    one.close();
    throughout(BRIEF, () -> assertThat(pair.isDone() || single.isDone()).isFalse());
    two.close();
    try (Lease first = resultOf(pair);
        Lease second = resultOf(single)) {
      assertThat(second.token()).isGreaterThan(first.token());
      assertBusy(here);
    }
  }

  @Test
  void everyEntryOfAThreadTakesAPermitOfItsOwn() throws Exception {
    DistributedSemaphore semaphore = connect().semaphore(NAME, 2);
    semaphore.run(
        LONG,
        outer -> {
          semaphore.run(Duration.ZERO, inner -> assertThat(semaphore.asLock().tryLock()).isFalse());
          outer.ensureHeld();
          assertFree(semaphore);
        });
  }

  @Test
  void anotherSizeIsRefusedWhileInUseUnlessItIsResized() throws Exception {
    Baton baton = connect();
    DistributedSemaphore small = baton.semaphore(NAME, 1);
    Lease first = small.acquire(LONG);
    assertThatThrownBy(() -> baton.semaphore(NAME, 2).acquire(LONG))
        .isExactlyInstanceOf(BatonException.class)
        .hasMessageContaining("in use with 1 permits");
    CompletableFuture<Lease> waiter = enqueue(small);
    DistributedSemaphore large = small.resize(2);
    Lease second = resultOf(waiter);
    CompletableFuture<Lease> both = enqueue(large.permits(2));
    large.resize(1);
    first.close();
    assertKeptThenHandedOver(second, both, BRIEF);
    assertFree(baton.semaphore(NAME, 7));
  }

  @Test
  void unlockingGivesBackThatManyPermits() {
    DistributedSemaphore semaphore = connect().semaphore(NAME, 4);
    assertThat(semaphore.asLock().tryLock() && semaphore.permits(3).asLock().tryLock()).isTrue();
    semaphore.asLock().unlock();
    assertBusy(semaphore.permits(2));
    semaphore.permits(3).asLock().unlock();
  }

  @Test
  void badCountsAreNamed() {
    Baton baton = connect();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.semaphore(NAME, 0))
        .withMessageContaining("permits must be from 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.semaphore(NAME, 2).permits(3))
        .withMessageContaining("from 1 to 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> baton.semaphore("", 2))
        .withMessageContaining("semaphore name");
  }
}
