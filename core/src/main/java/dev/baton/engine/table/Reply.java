package dev.baton.engine.table;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * What batch.lua answers to a batch that it has run.
 *
 * @param memberOverdue whether a member's lease is over by the table's clock, but not yet proven so
 * @param timerOverdue the same of a hold's limit or a recovery
 * @param wasMember after a join, whether this very table still had the client's last identity
 */
record Reply(
    long identity,
    long batch,
    long epoch,
    long nowMicros,
    long wallMicros,
    long round,
    long longestLeaseMicros,
    long shortestLeaseMicros,
    long recoveryLeftMicros,
    long mailEnd,
    int shards,
    boolean shardsSettled,
    boolean sweeping,
    boolean hasHadReplica,
    boolean memberOverdue,
    boolean timerOverdue,
    boolean wasMember,
    List<Notice> notices) {
  boolean overdue() {
    return memberOverdue || timerOverdue;
  }

  static Reply read(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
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
        in.get() > 0,
        in.get() > 0,
        in.get() > 0,
        in.get() > 0,
        in.get() > 0,
        in.get() > 0,
        Notice.readAll(in));
  }
}
