package dev.baton.engine.store;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.runtime.Failures;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Ticker;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/*
 * Orders everything that happens in one shard. Callers, replies, messages and timers all come
 * through one method, run(). It also keeps the deadline until which the shard's holds are valid.
 *
 * I1. Every event first checks whether that deadline has passed, so none acts on a hold that is over.
 * I2. Nothing inside the monitor blocks, wakes a thread or runs users' code: it is deferred.
 * I3. An error inside the monitor, such as a full heap, may leave the records half changed. So it
 *     ends the validity at once, and no event runs before everything has been reset.
 * I4. Only deferring allocates, so a full heap loses no deferred action. One that an Error cuts short
 *     runs again after the next event.
 */
public final class EventMonitor {
  /** The store's side. All but {@code send} run inside the monitor. */
  public interface Store {
    /** The deadline has passed: loses every hold, and starts a new session. */
    void expire();

    /**
     * Forgets every request, and starts a new session. If an error stops it, it is called again.
     */
    void reset(BatonException cause);

    /** How to send what the event has left, if anything, given how its thread offers to. */
    @Nullable SendMode modeForWork(SendMode offered);

    void send(SendMode mode);
  }

  private static final class Deferred {
    final Runnable action;
    @Nullable Deferred next;

    Deferred(Runnable action) {
      this.action = action;
    }
  }

  private final Ticker ticker;
  private final Store store;
  private final Consumer<Throwable> errors;
  private Consumer<BatonException> resetHolds = cause -> {};
  private volatile Deadline validity = Deadline.PASSED;
  private @Nullable Deferred first;
  private @Nullable Deferred last;
  private @Nullable Throwable failure;
  private boolean closed;

  /** {@code errors} hears of what is thrown where no caller would see it. */
  public EventMonitor(Ticker ticker, Store store, Consumer<Throwable> errors) {
    this.ticker = ticker;
    this.store = store;
    this.errors = errors;
  }

  /** Says how to end all waits and holds after an error. */
  public synchronized void onReset(Consumer<BatonException> resetHolds) {
    this.resetHolds = resetHolds;
  }

  public long now() {
    return ticker.now();
  }

  /** Runs an event, which is given the time, from a thread that must do no I/O. */
  public void run(LongConsumer event) {
    run(SendMode.QUEUE, false, event);
  }

  public void run(SendMode mode, boolean onlyIfOpen, LongConsumer event) {
    Deferred deferred;
    SendMode send;
    synchronized (this) {
      if (onlyIfOpen && closed) {
        throw Failures.closed();
      }
      try {
        long now = now();
        if (failure != null) {
          reset(failure);
        } else if (validity != Deadline.PASSED && !validity.isAhead(now)) {
          store.expire();
          validity = Deadline.PASSED;
        }
        event.accept(now);
        send = store.modeForWork(mode);
      } catch (Throwable e) {
        failure = failure == null ? e : failure;
        validity.end();
        throw e;
      }
      deferred = first;
      first = null;
      last = null;
    }
    for (Deferred next; deferred != null; deferred = next) {
      next = deferred.next;
      runDeferred(deferred);
    }
    if (send != null) {
      store.send(send);
    }
  }

  private void runDeferred(Deferred deferred) {
    try {
      deferred.action.run();
    } catch (RuntimeException e) {
      errors.accept(e);
    } catch (Error e) {
      append(deferred);
    }
  }

  private void reset(Throwable cause) {
    BatonException unavailable =
        new RedisUnavailableException("Baton has started afresh after " + cause, cause);
    resetHolds.accept(unavailable);
    store.reset(unavailable);
    defer(() -> errors.accept(unavailable));
    validity = Deadline.PASSED;
    failure = null;
  }

  /** Has the action run once the present event has left the monitor. */
  public void defer(Runnable action) {
    append(new Deferred(action));
  }

  private synchronized void append(Deferred deferred) {
    deferred.next = null;
    if (last == null) {
      first = deferred;
    } else {
      last.next = deferred;
    }
    last = deferred;
  }

  /** The deadline of the holds that are granted now. */
  public Deadline validity() {
    return validity;
  }

  /** Only inside an event. If the deadline had passed, it starts a new one. */
  public void extendValidity(long untilNanos) {
    if (validity == Deadline.PASSED) {
      validity = new Deadline(untilNanos);
    }
    validity.extend(untilNanos);
  }

  /** No more requests are taken. */
  public synchronized void close() {
    closed = true;
  }
}
