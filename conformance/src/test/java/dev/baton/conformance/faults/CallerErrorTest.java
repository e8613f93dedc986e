package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.conformance.OneTransaction;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Task;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Transaction;
import dev.baton.lock.Lease;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** An Error inside a call leaves no hold behind: the scenario checks that Redis has none. */
class CallerErrorTest extends SingleServerScenario {
  /** Throws once it has been asked so many times whether a transaction is open. */
  private static final class Failing extends OneTransaction {
    final AtomicInteger callsLeft = new AtomicInteger();

    @Override
    public Transaction current() {
      if (callsLeft.decrementAndGet() == 0) {
        throw new StackOverflowError();
      }
      return null;
    }
  }

  @Test
  void anErrorAtAnyStepAroundTheGrantOrTheReleaseFreesTheLocks() throws Exception {
    Baton baton = connect();
    Failing failing = new Failing();
    FrameworkHooks hooks = failing.joinTo(baton);
    for (List<String> names : List.of(List.of("a"), List.of("a", "b", "c", "d"))) {
      for (int call = 1; call <= 1 + 2 * names.size(); call++) {
        failing.callsLeft.set(call);
        assertThatThrownBy(() -> baton.lockAll(names).run(LONG, lease -> {}))
            .isInstanceOf(StackOverflowError.class);
        awaitNoEntries();
        hooks.ensureLeasesHeld();
      }
    }
    baton.lock("a").run(LONG, Lease::ensureHeld);
  }

  @Test
  void anErrorAfterTheRequestHasLeftFreesTheLock() {
    Baton baton = connect();
    // Baton restores a caller's interrupt flag once the request is made.
    Task<?> caller =
        Task.interrupted(
            () -> {
              throw new StackOverflowError();
            },
            baton.lock(NAME)::tryAcquire);
    assertThatThrownBy(caller::result).isInstanceOf(StackOverflowError.class);
  }

  @Test
  void askingWhetherALeaseIsHeldAllocatesNothing() throws Exception {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Lease lease = connect().lockAll(List.of("a", "b")).acquire(LONG)) {
      long before = threads.getCurrentThreadAllocatedBytes();
      int held = 0;
      for (int i = 0; i < 10_000; i++) {
        held += lease.isHeld() ? 1 : 0;
      }
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(held);
    }
  }
}
