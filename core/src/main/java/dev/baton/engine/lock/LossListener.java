package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.runtime.Scheduler;
import dev.baton.lock.LossReason;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Hears of the loss of one or more holds, which pass on once it has finished. They wait for that
 * without a thread. {@code accept} may be called on any thread and many times, so it must not
 * block, and has to lead to {@link #finish}.
 */
public abstract class LossListener implements Consumer<LossReason> {
  private final List<Runnable> waiting = new ArrayList<>();
  private volatile boolean finished;

  /** Wraps a user's listener, unless that has been done. */
  static LossListener of(Consumer<LossReason> listener, Scheduler scheduler) {
    requireNonNull(listener, "listener must not be null");
    return listener instanceof LossListener wrapped ? wrapped : new OfUser(listener, scheduler);
  }

  final boolean isFinished() {
    return finished;
  }

  /** Runs {@code next} at least once, unless this has finished already. */
  final synchronized void whenFinished(Runnable next) {
    if (!finished) {
      waiting.add(next);
    }
  }

  /** Safe to repeat. */
  protected final void finish() {
    synchronized (this) {
      finished = true;
    }
    waiting.forEach(Runnable::run);
  }

  /** Calls the user's listener at most once, on a thread where it may block. */
  private static final class OfUser extends LossListener {
    private final Consumer<LossReason> listener;
    private final Scheduler scheduler;
    private boolean queued;
    private boolean called;

    OfUser(Consumer<LossReason> listener, Scheduler scheduler) {
      this.listener = listener;
      this.scheduler = scheduler;
    }

    @Override
    public synchronized void accept(LossReason reason) {
      if (!queued) {
        scheduler.lossListener(() -> call(reason));
        queued = true;
      }
    }

    private void call(LossReason reason) {
      try {
        if (!called) {
          called = true;
          listener.accept(reason);
        }
      } catch (Throwable e) {
        scheduler.log(Level.WARNING, "An onLost listener threw when told " + reason, e);
      }
      finish();
    }
  }
}
