package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * News of one request, from a reply or a published message. The same notice may come more than
 * once.
 *
 * @param stamp of the grant, or of the hold that is in the way
 * @param waiting if BUSY, how many places queue for the lock
 * @param holder if BUSY, the holder's label
 */
record Notice(byte kind, long request, long stamp, int waiting, String holder) {
  /** In bytes, unless it is BUSY. */
  static final int SIZE = 17;

  static final byte GRANTED = 'g';
  static final byte BUSY = 'b';
  static final byte RECOVERING = 'r';
  static final byte FORGOTTEN = 'f';

  static List<Notice> readAll(ByteBuffer in) {
    List<Notice> notices = new ArrayList<>(in.remaining() / SIZE);
    while (in.hasRemaining()) {
      byte kind = in.get();
      long request = in.getLong();
      long stamp = (long) in.getDouble();
      int waiting = 0;
      String holder = "";
      if (kind == BUSY) {
        waiting = in.getInt();
        byte[] label = new byte[in.getChar()];
        in.get(label);
        holder = new String(label, UTF_8);
      }
      notices.add(new Notice(kind, request, stamp, waiting, holder));
    }
    return notices;
  }
}
