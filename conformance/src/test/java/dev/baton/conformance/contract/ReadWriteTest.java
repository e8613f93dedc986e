package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.baton.Baton;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

class ReadWriteTest extends Contract {
  @Test
  void readersShareAndNewOnesQueueBehindAWriter() throws Exception {
    DistributedReadWriteLock here = connect().readWriteLock(NAME);
    DistributedReadWriteLock there = connect().readWriteLock(NAME);
    Lease first = here.read().acquire(LONG);
    Lease second = there.read().tryAcquire().orElseThrow();
    CompletableFuture<Lease> writer = enqueue(there.write());
    assertBusy(here.read());
    CompletableFuture<Lease> third = enqueue(here.read());
    CompletableFuture<Lease> fourth = enqueue(there.read());
    first.close();
    assertBusy(here.write());
    second.close();
    try (Lease writing = resultOf(writer)) {
      assertThat(writing.token()).isGreaterThan(second.token());
      assertThat(third).isNotDone();
    }
    try (Lease one = resultOf(third);
        Lease other = resultOf(fourth)) {
      assertThat(one.isHeld() && other.isHeld()).isTrue();
    }
  }

  @Test
  void aWriterThatGivesUpLetsTheReadersBehindItIn() throws Exception {
    DistributedReadWriteLock lock = connect().readWriteLock(NAME);
    try (Lease first = lock.read().acquire(LONG)) {
      CompletableFuture<Lease> writer = enqueue(lock.write());
      CompletableFuture<Lease> reader = enqueue(lock.read());
      writer.cancel(false);
      resultOf(reader).close();
      first.ensureHeld();
    }
  }

  @Test
  void aScopedReaderReentersPastAQueuedWriterButCannotUpgrade() throws Exception {
    DistributedReadWriteLock lock = connect().readWriteLock(NAME);
    CompletableFuture<Lease> writer =
        lock.read()
            .call(
                LONG,
                outer -> {
                  CompletableFuture<Lease> queued = enqueue(lock.write());
                  assertThat((long) lock.read().call(Duration.ZERO, Lease::token))
                      .isEqualTo(outer.token());
                  assertThatIllegalStateException()
                      .isThrownBy(lock.write().asLock()::lock)
                      .withMessageContaining("upgrade");
                  return queued;
                });
    resultOf(writer).close();
  }

  @Test
  void aWriterDowngradesWithNoWriterInBetween() throws Exception {
    DistributedReadWriteLock lock = connect().readWriteLock(NAME);
    DistributedReadWriteLock rival = connect().readWriteLock(NAME);
    Lock write = lock.write().asLock();
    Lock read = lock.read().asLock();
    assertThat(write.tryLock()).isTrue();
    CompletableFuture<Lease> next = enqueue(rival.write());
    assertThat(read.tryLock()).isTrue();
    write.unlock();
    throughout(BRIEF, () -> assertThat(next).isNotDone());
    read.unlock();

    Lease writing = resultOf(next);
    CompletableFuture<Lease> reader = enqueue(lock.read());
    CompletableFuture<Lease> last = enqueue(lock.write());
    Lease reading = rival.downgrade(writing);
    resultOf(reader).close();
    assertThatIllegalArgumentException().isThrownBy(() -> rival.downgrade(reading));
    assertKeptThenHandedOver(reading, last, BRIEF);
  }

  @Test
  void differentPrimitivesWithOneNameHaveNothingToDoWithEachOther() throws Exception {
    Baton baton = connect();
    baton
        .lock(NAME)
        .run(
            LONG,
            lease ->
                baton
                    .readWriteLock(NAME)
                    .write()
                    .run(
                        Duration.ZERO,
                        write -> {
                          assertThat(write.token()).isNotEqualTo(lease.token());
                          assertFree(baton.semaphore(NAME, 1));
                          assertThat(baton.counter(NAME, () -> 0).nextId()).isEqualTo(1);
                          assertBusy(baton.lock(NAME));
                        }));
  }
}
