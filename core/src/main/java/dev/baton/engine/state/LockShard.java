package dev.baton.engine.state;

import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.state.Hold.State;
import dev.baton.engine.store.EventMonitor;
import dev.baton.engine.store.Refusal;
import dev.baton.engine.store.StoreShard;
import dev.baton.lock.LossReason;

/** What callers can do with their holds in one shard. Each change is one event of its monitor. */
public final class LockShard {
  public final StoreShard store;
  private final EventMonitor monitor;
  private final LocalLockState state;
  private volatile boolean hasDiscarded;

  public LockShard(StoreShard store, String label, Backlog backlog) {
    this.store = store;
    this.monitor = store.monitor();
    this.state = new LocalLockState(store, label, backlog);
    monitor.onReset(state::reset);
  }

  /** Joins the queue or, with {@code tryOnly}, takes the lock only if it is free. */
  public void ask(Hold hold, boolean tryOnly, SendMode mode) {
    monitor.run(mode, true, now -> state.ask(hold, tryOnly, now));
  }

  /** The wait is over: leaves the queue and asks once more, so that "busy" is always an answer. */
  public void tryLastTime(Hold hold) {
    monitor.run(now -> state.tryLastTime(hold, now));
  }

  /** Ends a wait, unless it has ended already. */
  public void refuse(Hold hold, Refusal refusal) {
    monitor.run(now -> state.refuse(hold, refusal));
  }

  public void release(Hold hold, SendMode mode) {
    monitor.run(
        mode,
        false,
        now -> {
          if (hold.isOverdue(now)) {
            state.lose(hold, LossReason.MAX_HOLD);
          }
          state.release(hold, now);
        });
  }

  /** Ends a hold for a reason that the store does not know, unless it has ended already. */
  public void lose(Hold hold, LossReason reason) {
    monitor.run(now -> state.lose(hold, hold.isOverdue(now) ? LossReason.MAX_HOLD : reason));
  }

  /** Gives up a wait or a hold that its caller will never see or close. Allocates nothing. */
  public void discard(Hold hold) {
    hold.discarded = true;
    hasDiscarded = true;
  }

  /** Answers from the deadlines alone, perhaps before the loss is on record. A "no" is final. */
  public boolean isHeld(Hold hold) {
    if (hold.state != State.HELD) {
      return false;
    }
    long now = monitor.now();
    return hold.validity.isAhead(now) && !hold.isOverdue(now);
  }

  public void tick() {
    monitor.run(
        now -> {
          if (hasDiscarded) {
            hasDiscarded = false;
            state.endDiscarded(now);
          }
          state.tick(now);
        });
  }
}
