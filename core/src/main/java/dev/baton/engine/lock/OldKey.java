package dev.baton.engine.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.RedisUnavailableException;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Parcel;
import dev.baton.engine.lane.Script;
import dev.baton.engine.table.Hold;
import dev.baton.engine.table.Table;
import dev.baton.lock.Bridge;
import dev.baton.lock.LossReason;
import dev.baton.text.Words;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/*
 * The old library's key, for one hold.
 *
 * I1. It is trusted from when the last confirmed take or renewal was made, as a heartbeat is.
 * I2. A renewal never creates the key, and an answer that comes after the deadline revives nothing.
 * I3. Its owner id is used by no other hold, so a late release frees nobody else's key.
 * I4. Once a take may have been sent, a release follows, whatever the take's answer was.
 */
final class OldKey {
  static final Script SCRIPT = new Script(OldKey.class, List.of("bridge.lua"));

  private final Locks locks;
  private final Timing timing;
  private final Table table;
  private final Hold hold;
  private final Bridge bridge;
  private final byte[] key;
  private final String owner = "baton:" + UUID.randomUUID();

  private volatile long trustedUntilNanos;
  private volatile boolean kept;
  private volatile boolean lapsed;

  // Guarded by this.
  private @Nullable Parcel latest;
  private @Nullable Future<?> timer;
  private boolean released;

  OldKey(Locks locks, Table table, Hold hold, Bridge bridge) {
    this.locks = locks;
    this.timing = locks.timing;
    this.table = table;
    this.hold = hold;
    this.bridge = bridge;
    this.key = bridge.key(hold.demand.name).getBytes(UTF_8);
  }

  /** Whether a parcel that is done found the key to be this hold's. */
  static boolean isOurs(Parcel parcel) {
    return !parcel.answer.isCompletedExceptionally() && parcel.answer.join().get(0) == '1';
  }

  Parcel take() {
    return send("take");
  }

  /** Starts to trust and renew the key, which {@code taken} got. */
  void keep(Parcel taken) {
    confirm(taken);
    kept = true;
  }

  /** Allocates nothing. A "no" is final. */
  boolean isTrusted() {
    if (kept && System.nanoTime() - trustedUntilNanos >= 0) {
      lapsed = true;
    }
    return !lapsed;
  }

  /** Loses the hold if trust in the key has run out. */
  private void check() {
    if (!isTrusted()) {
      table.lose(hold, LossReason.EXPIRED);
    }
  }

  private void confirm(Parcel parcel) {
    trustedUntilNanos = parcel.madeNanos + timing.trustNanos();
    at(parcel.madeNanos + timing.heartbeatNanos(), this::renew);
  }

  private void renew() {
    check();
    if (hold.state() == Hold.State.HELD) {
      Parcel renewal = send("renew");
      at(trustedUntilNanos, this::check);
      var unused = renewal.answer.whenComplete((answer, failure) -> renewed(renewal));
    }
  }

  private void renewed(Parcel renewal) {
    check();
    if (isOurs(renewal)) {
      confirm(renewal);
    } else if (renewal.answer.isCompletedExceptionally()) {
      at(System.nanoTime() + timing.pollNanos(), this::renew);
    } else {
      table.lose(hold, LossReason.BRIDGE_LOST);
    }
  }

  private synchronized void at(long nanos, Runnable task) {
    // In this order, so that an Error leaves the earlier timer running.
    Future<?> next = released ? null : locks.threads.after(nanos - System.nanoTime(), task);
    stopTimer();
    timer = next;
  }

  private synchronized void stopTimer() {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  /**
   * Gives the key back, and then runs {@code next} at least once: also if Redis is slow to confirm.
   */
  void release(Runnable next) {
    Parcel last;
    synchronized (this) {
      released = true;
      last = latest;
      stopTimer();
    }
    if (last == null) {
      next.run();
      return;
    }
    last.answer.cancel(false);
    Parcel release = parcel("release");
    locks.oldKeys.send(release);
    // After a lease there is nothing left to release.
    locks.threads.cancelAfter(timing.leaseNanos(), release.answer);

    // Behind a take that got no answer, keeping Baton's lock would make an outage read as "busy".
    boolean silent = !kept && last.answer.isCancelled();
    Runnable goOn =
        () -> {
          next.run();
          if (kept && (!release.answer.isDone() || release.answer.isCompletedExceptionally())) {
            locks.threads.callback(this::warnOfRelease);
          }
        };
    // The timer also stands in if an Error strikes in the future's stage, which would swallow it.
    Future<?> limit = locks.threads.after(silent ? 0 : Timing.PATIENCE_NANOS / 2, goOn);
    var unused =
        release.answer.whenComplete(
            (answer, failure) -> {
              if (!limit.isDone()) {
                goOn.run();
                limit.cancel(false);
              }
            });
  }

  private void warnOfRelease() {
    Threads.logSafely(
        Level.WARNING,
        "Redis has not confirmed the release of " + this + "; it expires in a lease",
        null);
  }

  private Parcel send(String verb) {
    Parcel parcel = parcel(verb);
    synchronized (this) {
      if (released) {
        parcel.answer.cancel(false);
        return parcel;
      }
      latest = parcel;
    }
    locks.oldKeys.send(parcel);
    return parcel;
  }

  private Parcel parcel(String verb) {
    long ttlNanos = timing.expiryNanos();
    if (hold.demand.maxHoldNanos > 0) {
      long leftNanos = Math.max(0, hold.endNanos() - System.nanoTime());
      ttlNanos = Math.min(ttlNanos, leftNanos + timing.marginNanos());
    }
    String operation =
        String.join(
            " ",
            verb,
            bridge.format().name().toLowerCase(Locale.ROOT),
            Long.toString(NANOSECONDS.toMillis(ttlNanos)),
            owner,
            bridge.channel(hold.demand.name).orElse(""));
    return new Parcel(key, operation.getBytes(UTF_8), true);
  }

  RedisUnavailableException unavailable(String what) {
    return locks.oldKeys.unavailable(key, what + " and " + this);
  }

  @Override
  public String toString() {
    return "the old library's key " + Words.quoted(bridge.key(hold.demand.name));
  }
}
