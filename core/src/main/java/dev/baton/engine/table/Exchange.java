package dev.baton.engine.table;

import dev.baton.BatonException;
import dev.baton.engine.lane.Beat;
import dev.baton.engine.lane.Call;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.lane.Source;
import dev.baton.engine.table.Batch.Verb;
import dev.baton.engine.table.Table.Phase;
import dev.baton.redis.Address;
import org.jspecify.annotations.Nullable;

/** A table's batches: what goes into each, and what its outcome changes, as events of the table. */
final class Exchange implements Source {
  private final Table table;
  private final Session session;
  private final Ledger ledger;
  private final Errands errands;
  private final Pulse pulse;
  private @Nullable Heartbeat unwitnessed;

  Exchange(Table table, Session session, Ledger ledger, Errands errands, Pulse pulse) {
    this.table = table;
    this.session = session;
    this.ledger = ledger;
    this.errands = errands;
    this.pulse = pulse;
  }

  @Override
  public @Nullable Call next() {
    Batch[] taken = new Batch[1];
    table.event(Effort.POST, now -> taken[0] = table.hasWork() ? takeBatch(now) : null);
    return taken[0];
  }

  private @Nullable Batch takeBatch(long now) {
    if (session.identity == Session.NO_IDENTITY) {
      session.joining = true;
      return new Batch(table, Verb.JOIN, session.identity, session, false, false, now);
    }
    if (table.phase == Phase.LEAVING) {
      Verb verb = ledger.places.wayToLeave();
      table.phase = Phase.LEFT;
      return new Batch(table, verb, session.identity, session, false, false, now);
    }
    boolean beat = pulse.beatDue;
    Batch batch = new Batch(table, Verb.BATCH, session.identity, session, beat, pulse.echoDue, now);
    pulse.beatDue = false;
    pulse.echoDue = false;
    ledger.places.fill(batch);
    errands.fill(batch, table.isOpen());
    if (beat) {
      ledger.crowds.fill(batch, now);
    }
    return beat || !batch.isEmpty() ? batch : null;
  }

  /** Whether the outcome of a batch still matters. */
  private boolean isCurrent(Batch batch) {
    if (batch.verb == Verb.JOIN) {
      session.joining = false;
    }
    return batch.identity == session.identity;
  }

  void answered(Batch batch, Reply reply, Address node) {
    table.event(
        Effort.POST,
        now -> {
          if (!isCurrent(batch)) {
            return;
          }
          if (batch.verb.leaves()) {
            table.dropIdentity();
            return;
          }
          boolean newRound = reply.round() != session.round;
          session.heard(reply, batch.sentNanos, now);
          ledger.fitTurnsTo(session.roundTripNanos);
          reply.notices().forEach(notice -> notice.deliver(session, ledger, errands, now));
          batch.forEach(ledger.places::confirm);
          if (newRound) {
            ledger.places.askAgain();
          }
          if (ledger.places.allClaimed() && errands.allReminded()) {
            Heartbeat heartbeat =
                new Heartbeat(
                    table, session.identity, batch.reign, batch.sentNanos, reply.nowMicros(), node);
            if (!table.needsWitness) {
              trust(heartbeat, now);
            } else if (batch.beat || !session.confirmed) {
              unwitnessed = heartbeat;
            }
          }
        });
  }

  private void trust(Heartbeat heartbeat, long now) {
    session.confirm(heartbeat, now);
    if (session.confirmed) {
      ledger.places.startAsking();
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

  Call probe(Heartbeat heartbeat) {
    synchronized (table) {
      return new Batch(table, Verb.PROBE, heartbeat.identity(), session, false, false, 0);
    }
  }

  void witnessed(Heartbeat heartbeat, long reign) {
    table.event(
        Effort.POST,
        now -> {
          session.reign = reign;
          if (heartbeat.reign() == reign) {
            trust(heartbeat, now);
          }
        });
  }

  void examined(Heartbeat heartbeat) {
    table.event(
        Effort.POST, now -> pulse.beatDue |= session.witnessedMicros < heartbeat.redisMicros());
  }

  void unknown(Batch batch) {
    table.event(
        Effort.POST,
        now -> {
          if (isCurrent(batch)) {
            table.dropIdentity();
          }
        });
  }

  void unanswered(Batch batch) {
    table.event(
        Effort.POST,
        now -> {
          if (isCurrent(batch)) {
            batch.forEach((operation, place) -> ledger.places.repost(place));
            batch.errands.forEach(errands::resend);
            ledger.crowds.resend();
            pulse.beatDue = true;
            table.phase = batch.verb.leaves() ? Phase.LEAVING : table.phase;
          }
        });
  }

  @Override
  public void refused(BatonException cause) {
    table.event(Effort.POST, now -> table.failAll(cause));
  }
}
