package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.baton.engine.Timing;

/*
 * This client's membership of one table, and how long it may trust its holds.
 *
 * I1. Trust counts from when a confirmed batch was sent, so it ends before Redis's deadline does.
 * I2. Trust that has run out is not extended: the client starts again under a new identity.
 * I3. When Redis no longer knows the identity, trust runs on but is not extended until every hold
 *     has been claimed back. The recovery that Redis has started outlasts it.
 */
final class Session {
  static final long NO_IDENTITY = 0;

  private final Timing timing;

  long identity = NO_IDENTITY;
  boolean joining;
  long lastBatch;
  long mailRead;

  // From the latest reply.
  long round;
  long longestLeaseMicros;
  long highestStamp;
  long recoveryLeftNanos;
  boolean sweeping;
  private long redisMicros;
  private long sentNanos;

  /** Whether the present identity has been trusted. */
  boolean confirmed;

  private boolean trusting;
  private volatile long trustedUntilNanos;

  Session(Timing timing, long now) {
    this.timing = timing;
    this.trustedUntilNanos = now;
  }

  void heard(Reply reply, long sentNanos) {
    this.sentNanos = sentNanos;
    identity = reply.identity();
    redisMicros = reply.nowMicros();
    round = reply.round();
    longestLeaseMicros = reply.longestLeaseMicros();
    recoveryLeftNanos = MICROSECONDS.toNanos(reply.recoveryLeftMicros());
    mailRead = Math.max(mailRead, reply.mailEnd());
    sweeping = reply.sweeping();
  }

  /** A batch sent at {@code sentNanos} has renewed everything that this client holds. */
  void confirm(long sentNanos, long now) {
    long until = sentNanos + timing.trustNanos();
    if (now - until < 0) {
      confirmed = true;
      trusting = true;
      if (until - trustedUntilNanos > 0) {
        trustedUntilNanos = until;
      }
    }
  }

  /** Needs no monitor. */
  boolean isTrusted(long now) {
    return now - trustedUntilNanos < 0;
  }

  /** Returns true once, when trust has run out. */
  boolean lapses(long now) {
    boolean lapses = trusting && !isTrusted(now);
    trusting &= !lapses;
    return lapses;
  }

  void dropIdentity() {
    identity = NO_IDENTITY;
    confirmed = false;
    mailRead = 0;
  }

  /** A local time that is no later than the moment at which Redis's clock reads {@code micros}. */
  long localNanos(long micros) {
    return sentNanos + MICROSECONDS.toNanos(micros - redisMicros);
  }

  /** How long before the latest reply Redis's clock read {@code micros}. */
  long ageNanos(long micros) {
    return MICROSECONDS.toNanos(Math.max(0, redisMicros - micros));
  }
}
