package dev.baton.engine.table;

import java.nio.ByteBuffer;
import java.util.List;

/** What batch.lua answers to a batch that it has run. */
record Reply(
    long identity,
    long nowMicros,
    long round,
    long longestLeaseMicros,
    long recoveryLeftMicros,
    long mailEnd,
    int shards,
    boolean sweeping,
    List<Notice> notices) {

  static Reply read(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
    return new Reply(
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        (long) in.getDouble(),
        in.get(),
        in.get() > 0,
        Notice.readAll(in));
  }
}
