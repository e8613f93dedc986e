package dev.baton.engine.table;

import dev.baton.engine.connection.PlainCommands;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * News of one request, from a reply or a published message. The same one may come more than once.
 *
 * @param request the id of a queue entry; or for a command, -1 minus its index in the batch
 * @param stamp of the grant, or of the hold that is in the way; after a MISMATCH, the capacity; if
 *     REVOKED, the hand-overs; for STILL_HELD, the session that asks; for SEND_DROPS, a time
 * @param data what only a reply can carry: the answer to a command, or who is in the way
 */
record Notification(byte kind, long request, long stamp, ByteBuffer data) {
  /** In bytes, without data. */
  static final int SIZE = 17;

  static final byte GRANTED = 'g';
  static final byte FORGOTTEN = 'f';
  static final byte REVOKED = 'v';
  static final byte MISMATCH = 'm';
  static final byte BUSY = 'b';
  static final byte MAYBE_BUSY = 'w';
  static final byte STILL_HELD = 'q';
  static final byte SEND_DROPS = 's';
  static final byte ANSWER = 'e';
  static final byte ASK_AGAIN = 'n';
  static final byte FETCH = 'p';

  private static final ByteBuffer NO_DATA = ByteBuffer.allocate(0);

  static List<Notification> readAll(ByteBuffer in) {
    List<Notification> all = new ArrayList<>(in.remaining() / SIZE);
    while (in.hasRemaining()) {
      byte kind = in.get();
      long request = in.getLong();
      long stamp = (long) in.getDouble();
      ByteBuffer data =
          kind == BUSY || kind == MAYBE_BUSY || kind == ANSWER ? PlainCommands.sized(in) : NO_DATA;
      all.add(new Notification(kind, request, stamp, data));
    }
    return all;
  }
}
