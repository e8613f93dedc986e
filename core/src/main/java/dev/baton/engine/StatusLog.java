package dev.baton.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.runtime.EventPublisher;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Startup;
import dev.baton.engine.table.LockTable;
import dev.baton.internal.Messages;
import dev.baton.observe.BatonListener;
import dev.baton.observe.Status;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Logs each change of a Baton's status once, with its cause and how long the last one lasted. */
final class StatusLog {
  /** A connection that is replaced, or a session that is renewed, in less time is no outage. */
  private static final long MIN_OUTAGE_NANOS = MILLISECONDS.toNanos(200);

  private final LockTable table;
  private final Startup startup;
  private final Scheduler scheduler;
  private final EventPublisher events;
  private Status.State logged = Status.State.CONNECTED;
  private boolean loggedMending;
  private long changedNanos;
  private long availableNanos;
  private boolean wasRecovering;

  StatusLog(LockTable table, Startup startup, Scheduler scheduler, EventPublisher events) {
    this.table = table;
    this.startup = startup;
    this.scheduler = scheduler;
    this.events = events;
    this.availableNanos = scheduler.now();
  }

  void tick() {
    String recovery = table.recovery();
    if (recovery != null && !wasRecovering) {
      events.publishLater(BatonListener::recovering);
    }
    wasRecovering = recovery != null;
    long now = scheduler.now();
    Status status = startup.isConnected() && !startup.isClosed() ? table.status() : null;
    BatonException cause = status == null ? null : status.cause();
    availableNanos = cause == null ? now : availableNanos;
    if (status == null
        || (status.state() == logged && needsMending(cause) == loggedMending)
        || (cause != null && now - availableNanos < MIN_OUTAGE_NANOS)
        || (status.state() == Status.State.RECOVERING && recovery == null)) {
      return;
    }
    String after =
        (logged == Status.State.RECOVERING ? " after a recovery of " : " after an outage of ")
            + Messages.nanos(now - changedNanos);
    if (cause != null) {
      scheduler.log(Level.WARNING, "Baton cannot use Redis: " + cause.getMessage(), null);
    } else if (status.state() == Status.State.RECOVERING) {
      String back = logged == Status.State.CONNECTED ? "" : "has reconnected" + after + ", but ";
      scheduler.log(Level.WARNING, "Baton " + back + "grants nothing for " + recovery, null);
    } else {
      scheduler.log(Level.INFO, "Baton is available again" + after, null);
    }
    logged = status.state();
    loggedMending = needsMending(cause);
    changedNanos = availableNanos;
  }

  /** Such as a wrong password, which is news also in the middle of an outage. */
  private static boolean needsMending(@Nullable BatonException cause) {
    return cause != null && !(cause instanceof RedisUnavailableException);
  }
}
