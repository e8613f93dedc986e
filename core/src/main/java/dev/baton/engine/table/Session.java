package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.baton.engine.Timing;
import dev.baton.engine.lane.Beat;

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

  final Timing timing;

  long identity = NO_IDENTITY;
  boolean joining;
  long lastBatch;
  long mailRead;

  /** How many shards the namespace has. The first reply of shard 0 may overrule it. */
  int shards;

  boolean shardsSettled;

  /** The latest that a witness has named. A heartbeat counts only if it carried this. */
  long reign = Beat.NO_REIGN;

  /** Redis's time at the latest heartbeat that has counted, for this identity. */
  long witnessedMicros;

  // From the latest reply.
  long round;
  long longestLeaseMicros;
  long highestStamp;
  long recoveryLeftNanos;
  boolean sweeping;
  private long redisMicros;
  private long sentNanos;
  private long heardNanos;

  /** Follows the quickest recent batches, which waited behind nothing. */
  long roundTripNanos = Long.MAX_VALUE / 2;

  /** Whether the present identity has been trusted. */
  boolean confirmed;

  /** Rises whenever what Redis gave this client before can no longer be relied on. */
  volatile long term;

  /** Added to the monotonic clock, it gives a time that Redis's clock has already reached. */
  private volatile long clockOffsetMicros;

  private boolean trusting;
  private volatile long trustedUntilNanos;

  Session(Timing timing, long now) {
    this.timing = timing;
    this.trustedUntilNanos = now;
  }

  void heard(Reply reply, long sentNanos, long now) {
    // A slow reply says little, so the last estimate stands, less 500 ppm for drift, if it still
    // can.
    long carried = clockOffsetMicros - (now - heardNanos) / 2_000_000 - 1;
    long atLeast = reply.nowMicros() - now / 1000;
    long atMost = reply.nowMicros() - sentNanos / 1000;
    clockOffsetMicros =
        redisMicros > 0 && carried > atLeast && carried <= atMost ? carried : atLeast;
    heardNanos = now;
    roundTripNanos = Math.min(now - sentNanos, roundTripNanos + 1000);
    this.sentNanos = sentNanos;
    identity = reply.identity();
    redisMicros = reply.nowMicros();
    round = reply.round();
    shards = reply.shards();
    shardsSettled = true;
    longestLeaseMicros = reply.longestLeaseMicros();
    recoveryLeftNanos = MICROSECONDS.toNanos(reply.recoveryLeftMicros());
    mailRead = Math.max(mailRead, reply.mailEnd());
    sweeping = reply.sweeping();
  }

  void confirm(Heartbeat heartbeat, long now) {
    long until = heartbeat.sentNanos() + timing.trustNanos();
    if (heartbeat.identity() == identity && now - until < 0) {
      witnessedMicros = Math.max(witnessedMicros, heartbeat.redisMicros());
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
    if (lapses) {
      trusting = false;
      endTerm();
    }
    return lapses;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only ever written under the table's monitor.
  void endTerm() {
    term++;
  }

  /** Needs no monitor. */
  long redisMillis(long now) {
    return (now / 1000 + clockOffsetMicros) / 1000;
  }

  void dropIdentity() {
    identity = NO_IDENTITY;
    confirmed = false;
    mailRead = 0;
    witnessedMicros = 0;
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
