package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/*
 * This client's copy of a table's roster: who has a session there. roster.lua keeps the original.
 *
 * I1. It is always a whole roster that the table once had outside a recovery, from a confirmed session.
 * I2. It only moves forward, and it outlasts the session and the lease.
 */
public final class Roster {
  static final int MEMBER_BYTES = 96;
  static final int ID_BYTES = 16;
  private static final int VERSION_BYTES = 24;

  /** What a message has done to it. */
  enum Change {
    NONE,
    MISSED,
    APPLIED,
    /** A client has left that may not have stored the IDs that it drew from a counter. */
    IDS_UNSTORED
  }

  private byte[] version = new byte[VERSION_BYTES];
  private byte[] members = {};

  /** The stamp of its version if that is from the present session, and else 0. */
  long stamp;

  /** A client's entry. A long label keeps its end, where the host and the pid are. */
  static byte[] member(byte[] id, String label) {
    String end = label;
    while (end.getBytes(UTF_8).length > MEMBER_BYTES - ID_BYTES) {
      end = end.substring(end.offsetByCodePoints(0, 1));
    }
    return ByteBuffer.allocate(MEMBER_BYTES).put(id).put(end.getBytes(UTF_8)).array();
  }

  public static List<String> labelsOf(ByteBuffer members) {
    List<String> labels = new ArrayList<>();
    for (int at = members.position(); at < members.limit(); at += MEMBER_BYTES) {
      ByteBuffer label = members.slice(at + ID_BYTES, MEMBER_BYTES - ID_BYTES);
      labels.add(UTF_8.decode(label).toString().replace("\0", ""));
    }
    return labels;
  }

  /** Takes the whole roster from a reply. */
  Change replace(ByteBuffer in) {
    if (stampAt(in) <= stamp) {
      return Change.NONE;
    }
    setVersion(in);
    boolean idsUnstored = in.get() > 0;
    members = take(in, in.remaining());
    return idsUnstored ? Change.IDS_UNSTORED : Change.APPLIED;
  }

  /** Applies a published change if it follows this very version. {@code time} gets the table's. */
  Change apply(ByteBuffer in, LongConsumer time) {
    boolean follows = Arrays.equals(take(in, VERSION_BYTES), version);
    if (stamp == 0 || !follows) {
      return stamp > 0 && stampAt(in) > stamp ? Change.MISSED : Change.NONE;
    }
    setVersion(in);
    time.accept((long) in.getDouble());
    if (in.get() == '+') {
      members = ByteBuffer.allocate(members.length + MEMBER_BYTES).put(members).put(in).array();
      return Change.APPLIED;
    }
    boolean idsUnstored = in.get() > 0;
    int end = members.length;
    while (in.hasRemaining()) { // The last comes first.
      int at = in.getInt() * MEMBER_BYTES;
      end -= MEMBER_BYTES;
      System.arraycopy(members, at + MEMBER_BYTES, members, at, end - at);
    }
    members = Arrays.copyOf(members, end);
    return idsUnstored ? Change.IDS_UNSTORED : Change.APPLIED;
  }

  private void setVersion(ByteBuffer in) {
    stamp = stampAt(in);
    version = take(in, VERSION_BYTES);
  }

  private static long stampAt(ByteBuffer in) {
    return (long) in.getDouble(in.position());
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  /**
   * The details of a return. Most clients have the same roster, so a long one goes only if it is
   * asked for.
   */
  byte[] forReturn(byte[] id, boolean vouches, boolean asked) {
    boolean whole = asked || members.length <= 16 * MEMBER_BYTES;
    return ByteBuffer.allocate(ID_BYTES + VERSION_BYTES + 2 + (whole ? members.length : 0))
        .put(id)
        .put(version)
        .put((byte) (vouches ? 1 : 0))
        .put((byte) (whole ? 1 : 0))
        .put(members, 0, whole ? members.length : 0)
        .array();
  }
}
