package dev.baton.engine.lock;

import dev.baton.LockTimeoutException;
import dev.baton.engine.Events;
import dev.baton.engine.Threads;
import dev.baton.engine.table.Demand;
import dev.baton.lock.Lease;
import dev.baton.observe.BatonListener;
import dev.baton.observe.WaitOutcome;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Times one wait for the listeners. */
final class TimedWait {
  private final Events events;
  private final Demand demand;
  private final long startNanos = System.nanoTime();

  TimedWait(Events events, Demand demand) {
    this.events = events;
    this.demand = demand;
  }

  @Nullable Lease block(Supplier<@Nullable Lease> wait) {
    Lease lease;
    try {
      lease = wait.get();
    } catch (RuntimeException e) {
      events.tell(ended(null, e));
      throw e;
    }
    try {
      events.tell(ended(lease, null));
    } catch (Throwable e) {
      Threads.report(e); // The lease is worth more to its caller than the event.
    }
    return lease;
  }

  /** Never throws. Listeners may be called on this thread only if it is {@code onCaller}. */
  void watch(CompletableFuture<Lease> future, boolean onCaller) {
    try {
      Consumer<Consumer<BatonListener>> report =
          onCaller && future.isDone() ? events::tell : events::post;
      var unused = future.whenComplete((lease, failure) -> report.accept(ended(lease, failure)));
    } catch (Throwable e) {
      Threads.report(e);
    }
  }

  private Consumer<BatonListener> ended(@Nullable Lease lease, @Nullable Throwable failure) {
    long nanos = System.nanoTime() - startNanos;
    WaitOutcome outcome = lease != null ? WaitOutcome.ACQUIRED : whyNot(failure);
    return listener -> listener.waited(demand.kind.shown, demand.name, nanos, outcome);
  }

  private static WaitOutcome whyNot(@Nullable Throwable failure) {
    boolean busy =
        failure == null
            ? !Thread.currentThread().isInterrupted()
            : failure instanceof LockTimeoutException;
    return busy ? WaitOutcome.BUSY : WaitOutcome.FAILED;
  }
}
