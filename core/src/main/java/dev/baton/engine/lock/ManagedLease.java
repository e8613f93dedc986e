package dev.baton.engine.lock;

import dev.baton.engine.runtime.Failures;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Timing;
import dev.baton.lock.Lease;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A lease, with what Baton itself does to it. All kinds close in the same way. */
public abstract class ManagedLease implements Lease {
  final Scheduler scheduler;

  ManagedLease(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /**
   * The future ends once the store has confirmed, perhaps on an I/O thread, so it is for no user.
   * It fails if the lease was lost, and a second call does nothing.
   */
  abstract CompletableFuture<Void> release(SendMode mode);

  /**
   * Ends a lease that its caller will never see or close, because of an Error. Other uses of the
   * same hold keep it. It never throws, and does nothing to a lease that has ended.
   */
  public abstract void discard();

  @Override
  public final void close() {
    long deadlineNanos = scheduler.now() + Timing.GRACE_NANOS;
    CompletableFuture<Void> released = releaseOrDiscard(SendMode.WRITE_AND_READ);
    scheduler.await(released, deadlineNanos);
    throwIfLost(released);
  }

  @Override
  public final CompletableFuture<Void> closeAsync() {
    CompletableFuture<Void> released = releaseOrDiscard(SendMode.WRITE);
    if (released.isDone()) {
      return released;
    }
    PoolFuture<Void> done = scheduler.callbackFuture();
    scheduler.whenDone(
        released, Timing.GRACE_NANOS, () -> done.finish(() -> throwIfLost(released)));
    return done;
  }

  private static @Nullable Void throwIfLost(CompletableFuture<Void> released) {
    if (released.isCompletedExceptionally()) {
      throw Failures.of(released);
    }
    return null;
  }

  /** Releases a lease that no caller will look at, so that its loss is no news. */
  final CompletableFuture<Void> giveBack() {
    return releaseOrDiscard(SendMode.WRITE).exceptionally(lost -> null);
  }

  /** Gives it back, and does not wait. */
  public final void abandon() {
    var unused = releaseOrDiscard(SendMode.WRITE);
  }

  private CompletableFuture<Void> releaseOrDiscard(SendMode mode) {
    try {
      return release(mode);
    } catch (Throwable e) {
      discard();
      throw e;
    }
  }
}
