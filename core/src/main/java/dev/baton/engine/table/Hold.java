package dev.baton.engine.table;

import dev.baton.lock.LossReason;
import org.jspecify.annotations.Nullable;

/** One caller's request, and then its hold. Only the {@link Ledger} changes it. */
public final class Hold {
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

  public final Demand demand;
  final Listener listener;

  // Written last, so whoever reads it also sees the fields below.
  volatile State state = State.WAITING;

  long token;
  long sinceNanos;

  /** The trust under which it was granted. */
  Trust trust = Trust.NONE;

  /** When a demand with a longest hold ends. */
  long endNanos;

  boolean wasLate;

  @Nullable Refusal refusal;
  @Nullable LossReason loss;

  @Nullable Hold beside;
  @Nullable Line line;
  @Nullable Hold ahead;
  @Nullable Hold behind;

  // Its neighbours among the open holds.
  @Nullable Hold older;
  @Nullable Hold newer;

  /** Whether its caller has gone, so that the next tick has to end it. */
  boolean discarded;

  /**
   * Hears of a hold's changes, outside the table's monitor but perhaps on an I/O thread. A call
   * that throws an {@link Error} is repeated.
   */
  public interface Listener {
    /** The hold is no longer WAITING, or no longer CLOSING. */
    void wake();

    /** A hint that the hold is next, behind holders that have been quick. */
    default void standBy() {}

    /** Whether it needs {@link #tidyUp} before the lock passes on. Asked inside the monitor. */
    default boolean lingers() {
      return false;
    }

    /** The hold is CLOSING. Its place in Redis is kept until {@code done} is run. */
    default void tidyUp(Runnable done) {
      done.run();
    }

    /** The hold is LOST. Its place in Redis is kept until {@code told} is run, or expires. */
    void lost(Runnable told);
  }

  public Hold(Demand demand, Listener listener) {
    this.demand = demand;
    this.listener = listener;
  }

  /** Before asking: while {@code held} stands, this request need not queue. That is a downgrade. */
  public void passQueueBeside(@Nullable Hold held) {
    beside = held;
  }

  public static long firstToken(long stamp) {
    return stamp * Ledger.TOKENS_PER_STAMP;
  }

  public static long stampOf(long token) {
    return token / Ledger.TOKENS_PER_STAMP;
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
}
