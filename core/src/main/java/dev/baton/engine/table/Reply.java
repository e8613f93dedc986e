package dev.baton.engine.table;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * What batch.lua answers to a batch that it has run.
 *
 * @param recoveryCause why the present history began: an index into {@link #CAUSES}
 * @param sessionOverdue whether a session's lease is over by the table's clock, but not yet proven
 *     so
 * @param timerOverdue the same of a hold's limit or a recovery
 * @param knewLastSession after a join, whether this very table still had the client's last session
 */
record Reply(
    long session,
    long batch,
    long epoch,
    long nowMicros,
    long wallMicros,
    long round,
    long longestLeaseMicros,
    long shortestLeaseMicros,
    long recoveryLeftMicros,
    long notificationsEnd,
    int shards,
    int recoveryCause,
    boolean shardsSettled,
    boolean sweeping,
    boolean hasHadReplica,
    boolean sessionOverdue,
    boolean timerOverdue,
    boolean knewLastSession) {
  /** Before the first. */
  static final Reply NONE = read(ByteBuffer.allocate(88));

  static final List<String> CAUSES =
      List.of(
          "the lock table is new, or Redis has lost it in a restart, a flush or an eviction",
          "Redis has restarted or failed over, or the lock table has moved",
          "the lock table may be an old copy",
          "the lock table was in an earlier format");

  boolean overdue() {
    return sessionOverdue || timerOverdue;
  }

  /** Leaves the buffer at the notifications. */
  static Reply read(ByteBuffer in) {
    return new Reply(
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        in.get(),
        in.get(),
        in.get() > 0,
        in.get() > 0,
        in.get() > 0,
        in.get() > 0,
        in.get() > 0,
        in.get() > 0);
  }
}
