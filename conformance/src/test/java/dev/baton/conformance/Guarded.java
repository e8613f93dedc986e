package dev.baton.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Stands for the data under a lock: it notices two holders at once, and a token out of order. */
public final class Guarded {
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicLong lastToken = new AtomicLong();
  private final AtomicInteger uses = new AtomicInteger();

  public void use(Lease lease) {
    assertThat(inside.incrementAndGet()).as("holders at once").isOne();
    assertThat(lease.token()).as("fencing token").isGreaterThan(lastToken.getAndSet(lease.token()));
    LockSupport.parkNanos(20_000);
    uses.incrementAndGet();
    inside.decrementAndGet();
  }

  public int uses() {
    return uses.get();
  }

  /** Uses it this many times from each lock, all at once. */
  public void contend(List<DistributedLock> locks, int times) throws Exception {
    List<Task<Void>> threads = new ArrayList<>();
    for (DistributedLock lock : locks) {
      threads.add(
          Task.run(
              () -> {
                for (int i = 0; i < times; i++) {
                  lock.run(Scenario.LONG, this::use);
                }
              }));
    }
    for (Task<Void> thread : threads) {
      thread.result();
    }
  }
}
