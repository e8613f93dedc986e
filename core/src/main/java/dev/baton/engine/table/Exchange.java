package dev.baton.engine.table;

import dev.baton.BatonException;
import dev.baton.engine.lane.Beat;
import dev.baton.engine.lane.Call;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.lane.Source;
import dev.baton.engine.table.Batch.Verb;
import dev.baton.engine.table.Table.Phase;
import dev.baton.redis.Address;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/*
 * A table's batches: what goes into each, and what its outcome changes, as events of the table.
 *
 * I1. A batch has one outcome. If an error has swallowed that, it counts as unanswered after a while.
 * I2. A reply counts only for the batch that it names, under the identity that sent it.
 */
final class Exchange implements Source {
  private static final byte[] NO_READINGS = {};

  private final Table table;
  private final Session session;
  private final Ledger ledger;
  private final Errands errands;
  private final Pulse pulse;

  /** The batches of the present identity that await their outcome, oldest first. */
  private final List<Batch> outstanding = new ArrayList<>();

  /** Several times as long as a lane waits for a reply. */
  private final long forgottenNanos;

  private @Nullable Heartbeat unwitnessed;

  Exchange(Table table, Session session, Ledger ledger, Errands errands, Pulse pulse) {
    this.table = table;
    this.session = session;
    this.ledger = ledger;
    this.errands = errands;
    this.pulse = pulse;
    this.forgottenNanos = 3 * session.timing.replyTimeout().toNanos();
  }

  @Override
  public @Nullable Call next() {
    Batch[] taken = new Batch[1];
    table.event(
        Effort.POST,
        now -> {
          taken[0] = table.hasWork() ? takeBatch(now) : null;
          if (taken[0] != null) {
            outstanding.add(taken[0]);
          }
        });
    return taken[0];
  }

  private @Nullable Batch takeBatch(long now) {
    if (session.identity == Session.NO_IDENTITY) {
      session.joining = true;
      return new Batch(table, Verb.JOIN, session, false, false, NO_READINGS, now);
    }
    if (table.phase == Phase.LEAVING) {
      table.phase = Phase.LEFT;
      Batch leave = new Batch(table, Verb.LEAVE, session, false, false, NO_READINGS, now);
      leave.notePlaces(ledger.places.count());
      return leave;
    }
    // Time passes for others only up to the last moment at which this node was known to be the
    // primary. A deposed one would expire members who have moved on to its successor.
    byte[] readings =
        session.confirmed && pulse.takesReadings(ledger.places.hasMail(), now)
            ? session.clock.readingsAt(session.witnessedNanos)
            : NO_READINGS;
    boolean beat = pulse.beatDue;
    Batch batch = new Batch(table, Verb.BATCH, session, beat, pulse.echoDue, readings, now);
    pulse.beatDue = false;
    pulse.echoDue = false;
    ledger.places.fill(batch);
    batch.notePlaces(ledger.places.count());
    errands.fill(batch, table.isOpen());
    if (beat) {
      ledger.crowds.fill(batch, now);
    }
    return beat || !batch.isEmpty() ? batch : null;
  }

  /** Returns whether the outcome of the batch still matters. */
  private boolean end(Batch batch) {
    boolean matters = outstanding.remove(batch);
    session.joining &= !matters;
    return matters;
  }

  /** The identity is void. */
  void forgetBatches() {
    outstanding.clear();
    session.joining = false;
  }

  void answered(Batch batch, Reply reply, Address node) {
    table.event(
        Effort.POST,
        now -> {
          if (!end(batch)) {
            return;
          }
          if (batch.verb == Verb.LEAVE) {
            table.dropIdentity();
            return;
          }
          boolean newRound = reply.round() != session.round;
          session.heard(reply, batch.sentNanos, now);
          pulse.heardOverdue(reply.overdue(), now);
          ledger.fitTurnsTo(session.roundTripNanos);
          for (Notice notice : reply.notices()) {
            notice.deliver(session, ledger, errands, pulse, now);
          }
          session.mailFetchedNanos = batch.sentNanos;
          batch.forEach(ledger.places::confirm);
          if (newRound) {
            pulse.readingsDue = true;
            ledger.places.askAgain();
          }
          boolean wanted = pulse.renewalDue || !session.confirmed || session.mayProveMore(now);
          if (wanted && ledger.places.allClaimed() && errands.allReminded()) {
            unwitnessed =
                new Heartbeat(
                    table,
                    session.identity,
                    batch.reign,
                    batch.sentNanos,
                    now,
                    node,
                    session.hasHadReplica);
            ledger.effects.add(table.witness);
          }
        });
  }

  private void trust(Heartbeat heartbeat, long now) {
    boolean isFirst = !session.confirmed;
    if (session.confirm(heartbeat, table.trustLimitNanos(now), now)) {
      if (isFirst || heartbeat.answeredNanos() - session.witnessedNanos > 0) {
        session.witnessedNanos = heartbeat.answeredNanos();
      }
      pulse.renewalDue = false;
      pulse.readingsDue |= isFirst || session.overdue;
      // The next batch starts a recovery's clock, or proves what the table has been waiting for.
      pulse.beatDue |= session.overdue || (isFirst && session.recoveryLeftNanos > 0);
      ledger.places.startAsking();
      ledger.places.tryAgain();
    }
  }

  @Override
  public @Nullable Beat takeBeat() {
    synchronized (table) {
      Beat taken = unwitnessed;
      unwitnessed = null;
      return taken;
    }
  }

  Call probe() {
    synchronized (table) {
      return new Batch(table, Verb.PROBE, session, false, false, NO_READINGS, table.now());
    }
  }

  void witnessed(Heartbeat heartbeat, long reign) {
    table.event(
        Effort.POST,
        now -> {
          session.reign = reign;
          if (heartbeat.reign() != reign) {
            pulse.beatDue = true;
          } else {
            trust(heartbeat, now);
          }
        });
  }

  void unknown(Batch batch) {
    table.event(
        Effort.POST,
        now -> {
          if (end(batch)) {
            table.dropIdentity();
          }
        });
  }

  void unanswered(Batch batch) {
    table.event(Effort.POST, now -> resend(batch));
  }

  private void resend(Batch batch) {
    if (end(batch)) {
      batch.forEach((operation, place) -> ledger.places.repost(place));
      batch.errands.forEach(errands::resend);
      ledger.crowds.resend();
      pulse.beatDue = true;
      table.phase = batch.verb == Verb.LEAVE ? Phase.LEAVING : table.phase;
    }
  }

  void resendForgotten(long now) {
    Batch oldest = outstanding.isEmpty() ? null : outstanding.get(0);
    if (oldest != null && now - oldest.sentNanos > forgottenNanos) {
      resend(oldest);
    }
  }

  @Override
  public void refused(BatonException cause) {
    table.event(Effort.POST, now -> table.failAll(cause));
  }
}
