package dev.baton.engine.table;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.engine.Backlog;
import dev.baton.engine.StandBy;
import dev.baton.engine.table.Hold.State;
import dev.baton.lock.LossReason;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/*
 * Who in this process holds or awaits what. It has no socket, thread or clock: events come in as
 * calls, and leave as places to send and effects to run.
 *
 * I1. A line has one place, and at most one holder, who holds only while that place is HELD.
 * I2. A line with nobody in it has no place: a grant that nobody awaits is given back.
 * I3. A turn ends after turnNanos or 1,023 hand-overs, so other processes are served and a token
 *     never reaches the next stamp's.
 * I4. A lost hold keeps its place until its holder has been told, and one that lingers until
 *     it has tidied up.
 * I5. A hold leaves the open holds only once its listener is sure to be told, so reset() can end
 *     them all after an error at any point.
 */
final class Ledger {
  static final long TURN_NANOS = MILLISECONDS.toNanos(5);
  static final int TOKENS_PER_STAMP = 1024;

  private static final Comparator<Place> BY_END =
      (one, other) ->
          one.endNanos == other.endNanos
              ? Long.compare(one.request, other.request)
              : Long.signum(one.endNanos - other.endNanos);

  final Places places = new Places(this::gone);
  final Crowds crowds = new Crowds();
  final Effects effects = new Effects();
  private final OpenHolds open = new OpenHolds();
  private final Session session;

  private final String label;
  private final Backlog backlog;
  private final Consumer<Place> told;
  private Map<String, Line> sharedLines = new HashMap<>();
  private boolean grewLarge;

  /** Places whose hold has more than a lease to go until its limit, soonest first. */
  private final NavigableSet<Place> longHolds = new TreeSet<>(BY_END);

  private int waiting;
  private long turnNanos = TURN_NANOS;

  /**
   * {@code told} is to pass the place of a lost hold to {@link Places#leave}, under the monitor.
   */
  Ledger(Session session, String label, Backlog backlog, Consumer<Place> told) {
    this.session = session;
    this.label = label;
    this.backlog = backlog;
    this.told = told;
    backlog.include(() -> waiting);
  }

  /** Joins the queue or, if {@code once}, takes the lock only if it is free. */
  void ask(Hold hold, boolean once, long now) {
    open.add(hold);
    enqueue(hold, once, now);
  }

  private void enqueue(Hold hold, boolean once, long now) {
    Demand demand = hold.demand;
    if (backlog.refuses(waiting) || places.litter() >= Backlog.MOST_CALLS) {
      end(hold, new Refusal.Failed(Backlog.refusal()));
      return;
    }
    Line line = demand.sharesTurn ? sharedLines.get(demand.name) : null;
    if (once && line != null && line.holder != null) {
      end(hold, new Refusal.Busy(label, now - line.holder.sinceNanos, line.waiting));
      return;
    }
    if (once || line == null) {
      line = new Line();
      line.place = places.open(demand, once, line);
      if (hold.beside != null && hold.beside.line != null) {
        line.place.beside = requireNonNull(hold.beside.line.place).request;
      }
      if (demand.sharesTurn && !once) {
        sharedLines.put(demand.name, line);
        grewLarge |= sharedLines.size() > Places.LARGE;
      }
    } else {
      crowds.add(line);
    }
    line.add(hold);
    waiting++;
  }

  /** Leaves the queue and asks a last time, so that "busy" is always Redis's word or our own. */
  void askLast(Hold hold, long now) {
    if (hold.state == State.WAITING) {
      stepOut(hold);
      enqueue(hold, true, now);
    }
  }

  /** Ends a wait, unless it has ended already. */
  void refuse(Hold hold, Refusal refusal) {
    if (hold.state == State.WAITING && hold.line != null) {
      stepOut(hold);
      end(hold, refusal);
    }
  }

  /** Redis has turned a request down. */
  void refuse(long request, Refusal refusal) {
    Place place = places.find(request);
    if (place != null && place.line != null && place.line.first != null) {
      place.sent &= !place.once;
      refuse(place.line.first, refusal);
    }
  }

  void refuseAll(Refusal refusal) {
    for (Place place : places.all()) {
      while (place.line != null && place.line.first != null) {
        refuse(place.line.first, refusal);
      }
    }
  }

  /** {@code latestStartNanos} is the last moment from which a longest hold would fit Redis's. */
  void granted(long request, long stamp, long latestStartNanos, long now) {
    Place place = places.find(request);
    if (place == null || place.state != Place.State.WAITING) {
      return;
    }
    Line line = requireNonNull(place.line);
    long endNanos = now + Math.min(0, latestStartNanos - now) + place.demand.maxHoldNanos;
    if (place.demand.maxHoldNanos > 0 && now - endNanos >= 0) {
      tooLate(line, place);
      return;
    }
    place.state = Place.State.HELD;
    place.stamp = stamp;
    place.turnEndNanos = now + turnNanos;
    place.endNanos = endNanos;
    if (endNanos - now > session.timing.leaseNanos()) {
      longHolds.add(place);
    }
    requireNonNull(line.first).endNanos = endNanos;
    handOver(line, place, now);
  }

  /** News of a grant took so long that the hold is over. Once may be chance; twice is the link. */
  private void tooLate(Line line, Place place) {
    Hold hold = requireNonNull(line.first);
    if (hold.wasLate) {
      String cause = "its maxHold is over before news of the grant arrives from Redis; raise it";
      refuse(hold, new Refusal.Failed(new BatonException(cause)));
    } else {
      hold.wasLate = true;
      places.leave(place);
      line.place = places.open(place.demand, place.once, line);
    }
  }

  void release(Hold hold, long now) {
    if (hold.state != State.HELD) {
      return;
    }
    Line line = requireNonNull(hold.line);
    Place place = requireNonNull(line.place);
    hold.line = null;
    line.holder = null;
    if (hold.listener.lingers()) {
      hold.state = State.CLOSING;
      place.closer = hold;
      place.line = null;
      rejoin(line, place.demand);
      effect(() -> hold.listener.tidyUp(() -> told.accept(place)));
    } else if (line.first != null
        && now - place.turnEndNanos < 0
        && place.handOvers + 1 < TOKENS_PER_STAMP) {
      hold.state = State.CLOSED;
      open.remove(hold);
      place.handOvers++;
      handOver(line, place, now);
      if (line.first != null && now - hold.sinceNanos < StandBy.QUICK_NANOS) {
        effect(line.first.listener::standBy);
      }
    } else {
      hold.state = State.CLOSING;
      place.closer = hold;
      places.leave(place);
      rejoin(line, place.demand);
    }
  }

  void lose(Hold hold, LossReason reason) {
    if (hold.state != State.HELD) {
      return;
    }
    Line line = requireNonNull(hold.line);
    Place place = requireNonNull(line.place);
    markLost(hold, reason, () -> told.accept(place));
    line.holder = null;
    place.line = null;
    rejoin(line, place.demand);
  }

  private void markLost(Hold hold, LossReason reason, Runnable onceTold) {
    effect(() -> hold.listener.lost(onceTold));
    hold.line = null;
    hold.loss = reason;
    hold.state = State.LOST;
    open.remove(hold);
  }

  void lose(@Nullable Place place, LossReason reason) {
    if (place != null && place.line != null && place.line.holder != null) {
      lose(place.line.holder, reason);
    }
  }

  /** Ends the hold that is this many hand-overs into a place's turn, if that is the present one. */
  void revoke(long request, long handOvers) {
    Place place = places.find(request);
    if (place != null && place.handOvers == handOvers) {
      lose(place, LossReason.REVOKED);
    } else if (place != null && place.handOvers > 0 && place.line != null) {
      crowds.feature(place.line);
    }
  }

  void loseAll(LossReason reason) {
    places.all().forEach(place -> lose(place, reason));
  }

  private void handOver(Line line, Place place, long now) {
    Hold next = requireNonNull(line.first);
    line.remove(next);
    waiting--;
    line.holder = next;
    next.token = Hold.firstToken(place.stamp) + place.handOvers;
    next.sinceNanos = now;
    next.trust = session.trust;
    next.state = State.HELD;
    effect(next.listener::wake);
  }

  /** The line has given up its place: it takes a new one if anyone is left in it. */
  private void rejoin(Line line, Demand demand) {
    if (line.first != null) {
      line.place = places.open(demand, false, line);
    } else if (demand.sharesTurn) {
      sharedLines.remove(demand.name, line);
      crowds.remove(line);
    }
  }

  private void stepOut(Hold hold) {
    Line line = requireNonNull(hold.line);
    line.remove(hold);
    hold.line = null;
    waiting--;
    if (line.first == null && line.holder == null) {
      places.leave(requireNonNull(line.place));
      rejoin(line, hold.demand);
    }
  }

  private void end(Hold hold, Refusal refusal) {
    effect(hold.listener::wake);
    hold.refusal = refusal;
    hold.state = State.REFUSED;
    open.remove(hold);
  }

  private void gone(Place place) {
    if (place.demand.maxHoldNanos > 0) {
      longHolds.remove(place);
    }
    if (place.closer != null) {
      markClosed(place.closer);
      place.closer = null;
    }
  }

  private void markClosed(Hold hold) {
    effect(hold.listener::wake);
    hold.state = State.CLOSED;
    open.remove(hold);
  }

  private void effect(Runnable effect) {
    effects.add(effect);
  }

  /** Ends the waits and holds whose callers have gone. */
  void endDiscarded(long now) {
    for (Hold hold = open.newest, older; hold != null; hold = older) {
      older = hold.older;
      if (hold.discarded) {
        refuse(hold, new Refusal.Withdrawn());
        release(hold, now);
      }
    }
  }

  /** Ends every wait and hold, and starts empty. If an error stops it, it can be called again. */
  void reset(Refusal refusal) {
    for (Hold hold; (hold = open.newest) != null; ) {
      switch (hold.state) {
        case WAITING -> end(hold, refusal);
        case HELD -> markLost(hold, LossReason.EXPIRED, () -> {});
        default -> markClosed(hold);
      }
    }
    places.clear();
    crowds.clear();
    longHolds.clear();
    sharedLines = new HashMap<>();
    waiting = 0;
  }

  /** Others' readings reach back only a lease, so Redis is told when a limit comes that close. */
  void announceLimits(long now) {
    while (!longHolds.isEmpty()
        && longHolds.first().endNanos - now < session.timing.expiryNanos()) {
      Place place = requireNonNull(longHolds.pollFirst());
      if (place.state == Place.State.HELD) {
        places.post(place);
      }
    }
  }

  /** The lock stands idle for a round trip between turns, so on a long link they last longer. */
  void fitTurnsTo(long roundTripNanos) {
    turnNanos = Math.max(TURN_NANOS, Math.min(16 * roundTripNanos, 4 * TURN_NANOS));
  }

  boolean hasWaiters() {
    return waiting > 0;
  }

  void shrink() {
    places.shrink();
    if (grewLarge && sharedLines.isEmpty()) {
      grewLarge = false;
      sharedLines = new HashMap<>();
    }
  }
}
