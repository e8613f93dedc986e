package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.lock.LossReason;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * News of one request, from a reply or a published message. The same notice may come more than
 * once.
 *
 * @param stamp of the grant, or of the hold that is in the way; after a MISMATCH, the capacity; if
 *     REVOKED, the hand-overs; for TIME, the table's
 * @param data what only a reply can carry: the answer to an errand, or who is in the way
 */
record Notice(byte kind, long request, long stamp, ByteBuffer data) {
  /** In bytes, without data. */
  static final int SIZE = 17;

  static final byte GRANTED = 'g';
  static final byte RECOVERING = 'r';
  static final byte FORGOTTEN = 'f';
  static final byte REVOKED = 'v';
  static final byte MISMATCH = 'm';
  static final byte BUSY = 'b';
  static final byte ANSWER = 'e';
  static final byte ASK_AGAIN = 'n';
  static final byte TIME = 't';
  static final byte MAIL = 'p';

  private static final ByteBuffer NO_DATA = ByteBuffer.allocate(0);

  static List<Notice> readAll(ByteBuffer in) {
    List<Notice> notices = new ArrayList<>(in.remaining() / SIZE);
    while (in.hasRemaining()) {
      byte kind = in.get();
      long request = in.getLong();
      long stamp = (long) in.getDouble();
      ByteBuffer data = NO_DATA;
      if (kind == BUSY || kind == ANSWER) {
        int length = in.getInt();
        data = in.slice(in.position(), length);
        in.position(in.position() + length);
      }
      notices.add(new Notice(kind, request, stamp, data));
    }
    return notices;
  }

  /** Tells whom it concerns. */
  void deliver(Session session, Ledger ledger, Errands errands, Pulse pulse, long now) {

    switch (kind) {
      case GRANTED -> {
        session.highestStamp = Math.max(session.highestStamp, stamp);
        Place place = ledger.places.find(request);
        if (place != null) {
          // The grant was not in the last mail, so it was made later, whatever Redis's clock says.
          long notBefore = place.queued ? session.mailFetchedNanos : place.sentNanos;
          ledger.granted(request, stamp, notBefore + session.timing.marginNanos() / 2, now);
        }
      }
      case BUSY -> {
        if (session.mayProveMore(now) && ledger.places.putOff(request)) {
          pulse.renewalDue = true;
          return;
        }
        long heldNanos = session.ageNanos(stamp);
        int waiting = data.getInt();
        String holder = UTF_8.decode(data).toString();
        ledger.refuse(request, new Refusal.Busy(holder, heldNanos, waiting));
      }
      case RECOVERING -> {
        ledger.refuse(request, new Refusal.Recovering(session.recoveryLeftNanos));
        errands.resend(request);
      }
      case ANSWER -> {
        if (!errands.answered(request, data, session.term, now)) {
          session.endTerm();
        }
      }
      case MISMATCH -> {
        String cause = "it is in use with " + stamp + " permits; ask for that many, or resize it";
        ledger.refuse(request, new Refusal.Failed(new BatonException(cause)));
      }
      case ASK_AGAIN -> ledger.places.askAgain(request);
      case TIME -> session.heardTime(stamp, now);
      case MAIL -> pulse.beatDue = true;
      case FORGOTTEN -> ledger.lose(ledger.places.find(request), LossReason.FORGOTTEN);
      case REVOKED -> ledger.revoke(request, stamp);
      default -> {}
    }
  }
}
