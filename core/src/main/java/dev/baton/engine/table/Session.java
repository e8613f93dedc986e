package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.baton.engine.Timing;
import dev.baton.engine.lane.Beat;

/*
 * This client's membership of one table, and how long it may trust its holds.
 *
 * I1. Trust counts from when a confirmed batch was sent, so it ends before anyone can prove that
 *     the lease has passed.
 * I2. Trust that has run out is not extended: the client starts again under a new identity.
 * I3. When Redis no longer knows the identity, trust runs on but is not extended until every hold
 *     has been claimed back. The recovery that Redis has started outlasts it.
 */
final class Session {
  static final long NO_IDENTITY = 0;

  final Timing timing;
  final TableClock clock = new TableClock();

  long identity = NO_IDENTITY;

  /** The present identity, or else the last. */
  long latestIdentity = NO_IDENTITY;

  boolean joining;
  long lastBatch;
  long lastAnswered;
  long mailRead;

  /** How many shards the namespace has. Until that is settled, shard 0's replies overrule it. */
  int shards;

  boolean shardsSettled;

  /** The latest that a witness has named. A heartbeat counts only if it carried this. */
  long reign = Beat.NO_REIGN;

  /** Whether any server of this table has had a replica. */
  boolean hasHadReplica;

  /** When the latest heartbeat that a witness has confirmed was answered. */
  long witnessedNanos;

  // From the latest reply.
  long epoch;
  long round;
  long longestLeaseMicros;
  long shortestLeaseMicros;
  long highestStamp;
  long recoveryLeftNanos;
  boolean sweeping;
  boolean memberOverdue;
  boolean overdue;
  private long redisMicros;

  /** When the latest batch was sent whose mail has been read. */
  long mailFetchedNanos;

  /** Follows the quickest recent batches, which waited behind nothing. */
  long roundTripNanos = Long.MAX_VALUE / 2;

  /** Whether the present identity has been trusted. */
  boolean confirmed;

  /** Rises whenever what Redis gave this client before can no longer be relied on. */
  volatile long term;

  volatile Trust trust = Trust.NONE;

  Session(Timing timing) {
    this.timing = timing;
  }

  void heard(Reply reply, long sentNanos, long now) {
    if (identity == NO_IDENTITY && !reply.wasMember()) {
      clock.forgetReadings();
    }
    roundTripNanos = Math.min(now - sentNanos, roundTripNanos + 1000);
    identity = reply.identity();
    latestIdentity = identity;
    lastAnswered = Math.max(lastAnswered, reply.batch());
    epoch = reply.epoch();
    redisMicros = reply.nowMicros();
    round = reply.round();
    shards = reply.shards();
    shardsSettled |= reply.shardsSettled();
    hasHadReplica |= reply.hasHadReplica();
    memberOverdue = reply.memberOverdue();
    overdue = reply.overdue();
    longestLeaseMicros = reply.longestLeaseMicros();
    shortestLeaseMicros = reply.shortestLeaseMicros();
    highestStamp = Math.max(highestStamp, identity);
    recoveryLeftNanos = MICROSECONDS.toNanos(reply.recoveryLeftMicros());
    mailRead = Math.max(mailRead, reply.mailEnd());
    sweeping = reply.sweeping();
    heardTime(reply.nowMicros(), now);
    clock.heardWall(reply.wallMicros(), reply.nowMicros());
  }

  void heardTime(long micros, long now) {
    clock.heard(
        micros,
        now,
        MICROSECONDS.toNanos(shortestLeaseMicros),
        MICROSECONDS.toNanos(longestLeaseMicros));
  }

  /** Returns whether the heartbeat has counted. It adds at most {@code limitNanos} from now. */
  boolean confirm(Heartbeat heartbeat, long limitNanos, long now) {
    long leftNanos = Math.min(limitNanos, heartbeat.sentNanos() + timing.trustNanos() - now);
    if (heartbeat.identity() != identity || leftNanos <= 0) {
      return false;
    }
    if (trust == Trust.NONE) {
      trust = new Trust(now + leftNanos);
    }
    trust.extend(now + leftNanos);
    confirmed = true;
    return true;
  }

  /** Whether the table awaits proof that a newer heartbeat's readings might give. */
  boolean mayProveMore(long now) {
    return overdue && now - witnessedNanos >= timing.pollNanos() / 2;
  }

  /** Whether trust has run out since {@link #endTrust} was last called. */
  boolean hasLapsed(long now) {
    return trust != Trust.NONE && !trust.lasts(now);
  }

  void endTrust() {
    trust.end();
    trust = Trust.NONE;
    endTerm();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only ever written under the table's monitor.
  void endTerm() {
    term++;
  }

  void dropIdentity() {
    identity = NO_IDENTITY;
    confirmed = false;
    mailRead = 0;
  }

  /** How long before the latest reply the table's clock read {@code micros}. */
  long ageNanos(long micros) {
    return MICROSECONDS.toNanos(Math.max(0, redisMicros - micros));
  }
}
