package dev.baton.engine.state;

import dev.baton.engine.runtime.LinkedNodes;
import dev.baton.engine.store.Deadline;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.Refusal;
import dev.baton.engine.store.StoreShard;
import dev.baton.engine.store.StoreShard.Request;
import dev.baton.lock.LossReason;
import org.jspecify.annotations.Nullable;

/** One caller's request, and then its hold. Only {@link LocalLockState} changes it. */
public final class Hold extends LinkedNodes.Node {
  /**
   * The way is WAITING, HELD, CLOSING, CLOSED, and never back. A wait may end in REFUSED instead,
   * and a hold in LOST.
   */
  public enum State {
    WAITING,
    REFUSED,
    HELD,
    LOST,
    CLOSING,
    CLOSED
  }

  /**
   * Hears of a hold's changes, outside the monitor but perhaps on an I/O thread. A call that throws
   * an {@link Error} is repeated.
   */
  public interface Listener {
    /** The hold is no longer WAITING, or no longer CLOSING. */
    void wake();

    /** A hint that the hold is next, behind holders that have been quick. */
    default void isNext() {}

    /** Whether it needs {@link #cleanUp} before the lock passes on. Asked inside the monitor. */
    default boolean needsCleanUp() {
      return false;
    }

    /** The hold is CLOSING. The store keeps the lock until {@code done} is run. */
    default void cleanUp(Runnable done) {
      done.run();
    }

    /** The hold is LOST. The store keeps the lock until {@code told} is run, or it expires. */
    void lost(Runnable told);
  }

  /**
   * The callers who wait behind one request in the store, in arrival order, and the one who has the
   * lock. Unless their spec shares a turn, that is one caller in all.
   */
  abstract static class Queue extends LinkedNodes<Hold> implements StoreShard.Listener {
    final LockSpec spec;
    final boolean tryOnly;
    @Nullable Request request;
    @Nullable Hold holder;
    long nextToken;
    long turnEndNanos;
    int handOvers;

    /** The request that it released as it ran empty, and when. */
    @Nullable Request released;

    long releasedNanos;

    Queue(LockSpec spec, boolean tryOnly) {
      this.tryOnly = tryOnly;
      this.spec = spec;
    }
  }

  public final LockSpec spec;
  final Listener listener;

  // Written last, so whoever reads it also sees the fields below.
  volatile State state = State.WAITING;
  long token;
  long sinceNanos;
  Deadline validity = Deadline.PASSED;

  /** When it reaches its spec's limit, if there is one. */
  long endNanos;

  @Nullable Refusal refusal;
  @Nullable LossReason loss;
  @Nullable Queue queue;

  /** While that hold stands, this request need not queue. That is a downgrade. */
  final @Nullable Hold downgraded;

  // Its neighbours among the open holds.
  @Nullable Hold older;
  @Nullable Hold newer;

  /** Whether it has already had a grant that was over when it arrived. */
  boolean wasLate;

  /** Whether its caller has gone, so that the next tick has to end it. */
  boolean discarded;

  public Hold(LockSpec spec, @Nullable Hold downgraded, Listener listener) {
    this.spec = spec;
    this.downgraded = downgraded;
    this.listener = listener;
  }

  public State state() {
    return state;
  }

  public long token() {
    return token;
  }

  public long sinceNanos() {
    return sinceNanos;
  }

  public long endNanos() {
    return endNanos;
  }

  public @Nullable Refusal refusal() {
    return refusal;
  }

  public @Nullable LossReason loss() {
    return loss;
  }

  boolean isOverdue(long now) {
    return spec.maxHoldNanos() > 0 && now - endNanos >= 0;
  }
}
