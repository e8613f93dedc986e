package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Backlog;
import dev.baton.engine.Threads;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.lane.Slots;
import dev.baton.lock.LossReason;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/*
 * One shard of the lock table, as this client sees it. Callers, replies, messages and the clock all
 * come through one method, event(), which orders them under one monitor.
 *
 * I1. Every event first checks whether trust has run out, so none acts on a hold that is over.
 * I2. A reply or a message counts only for the identity that it names.
 * I3. Nothing inside the monitor blocks, wakes a thread or runs users' code.
 * I4. An error inside the monitor, such as a full heap, may leave the records half changed. So it
 *     ends trust at once, and no event runs before everything has been reset.
 */
public final class Table {
  enum Phase {
    OPEN,
    CLOSING,
    LEAVING,
    LEFT
  }

  final Terms terms;
  final int shard;
  final byte[] key;
  final byte[] inbox;
  final Exchange exchange;
  final Runnable witness;

  private final LongSupplier clock;
  private final Consumer<Effort> sender;
  private final Session session;
  private final Ledger ledger;
  private final Errands errands;
  private final Pulse pulse;

  private final Effects failedEffects = new Effects();
  Phase phase = Phase.OPEN;
  private @Nullable Throwable failure;
  private boolean hasDiscarded;

  /** A table whose trust this one's never outlasts. */
  private volatile @Nullable Table leader;

  /**
   * @param sender is told whenever the exchange has something to send
   * @param witness is told whenever it has a heartbeat to be confirmed
   */
  Table(
      Terms terms,
      int shard,
      int shards,
      Backlog backlog,
      LongSupplier clock,
      Consumer<Effort> sender,
      Runnable witness) {
    this.terms = terms;
    this.shard = shard;
    this.key = Slots.tableKey(terms.namespace(), shard);
    this.inbox = terms.channel(shard).getBytes(UTF_8);
    this.clock = clock;
    this.sender = sender;
    this.witness = witness;
    this.pulse = new Pulse(terms.timing(), clock.getAsLong());
    this.session = new Session(terms.timing());
    session.shards = shards;
    session.shardsSettled = shard > 0;
    session.lastBatch = (long) shard << 48; // So that no two shards' batches have one number.
    this.ledger = new Ledger(session, terms.who().label(), backlog, this::told);
    this.errands = new Errands(backlog, ledger.effects);
    this.exchange = new Exchange(this, session, ledger, errands, pulse);
  }

  long now() {
    return clock.getAsLong();
  }

  void event(Effort effort, LongConsumer change) {
    event(effort, false, change);
  }

  private void event(Effort effort, boolean onlyIfOpen, LongConsumer change) {
    Effects.Effect effect;
    boolean send;
    synchronized (this) {
      if (onlyIfOpen && isClosed()) {
        throw new IllegalStateException("this Baton is closed");
      }
      try {
        long now = now();
        if (failure != null) {
          reset(failure);
        } else if (session.hasLapsed(now)) {
          session.endTrust();
          ledger.loseAll(LossReason.EXPIRED);
          dropIdentity();
        }
        change.accept(now);
        send = hasWork();
      } catch (Throwable e) {
        failure = failure == null ? e : failure;
        session.trust.end();
        throw e;
      }
      effect = ledger.effects.takeAll();
    }
    for (Effects.Effect next; effect != null; effect = next) {
      next = effect.next;
      run(effect);
    }
    if (send) {
      sender.accept(effort);
    }
  }

  private void run(Effects.Effect effect) {
    try {
      effect.action.run();
    } catch (RuntimeException e) {
      Threads.logSafely(Level.WARNING, "Baton could not pass on news of a lock", e);
    } catch (Error e) {
      synchronized (this) {
        failedEffects.add(effect);
      }
    }
  }

  /** What Redis has under the old identity is left to expire. */
  private void reset(Throwable cause) {
    session.endTrust();
    BatonException unavailable =
        new RedisUnavailableException("Baton has started afresh after " + cause, cause);
    ledger.reset(new Refusal.Failed(unavailable));
    errands.failAll(unavailable);
    dropIdentity();
    ledger.effects.add(
        () -> Threads.logSafely(Level.WARNING, "Baton gave up its leases", unavailable));
    failure = null;
  }

  boolean hasWork() {
    if (session.identity == Session.NO_IDENTITY) {
      return phase == Phase.OPEN && !session.joining;
    }
    return phase != Phase.LEFT
        && (pulse.beatDue || ledger.places.hasMail() || errands.hasMail(isOpen()));
  }

  boolean isOpen() {
    return session.confirmed && session.recoveryLeftNanos == 0;
  }

  void dropIdentity() {
    session.dropIdentity();
    exchange.forgetBatches();
    ledger.places.voidAll();
    ledger.crowds.resend();
    errands.voidAll();
  }

  void trustNoLongerThan(Table leader) {
    this.leader = leader;
  }

  long trustLimitNanos(long now) {
    Table leader = this.leader;
    return leader == null ? Long.MAX_VALUE : leader.session.trust.leftNanos(now);
  }

  // What callers do.

  /** Joins the queue or, if {@code once}, takes the lock only if it is free. */
  public void ask(Hold hold, boolean once, Effort effort) {
    event(effort, true, now -> ledger.ask(hold, once, now));
  }

  public void send(Errand errand, Effort effort) {
    event(effort, true, now -> errands.add(errand));
  }

  public synchronized boolean isClosed() {
    return phase != Phase.OPEN;
  }

  /**
   * Whether Redis still stands by what it answered in {@code term}, or would be reminded in time.
   */
  public boolean trusts(long term, long now) {
    return session.trust.lasts(now) && session.term == term;
  }

  /** The table's time, which is Redis's unless that has stepped back. */
  public long redisMillis(long now) {
    return session.clock.micros(now) / 1000;
  }

  /** Redis's wall clock. */
  public long wallMillis(long now) {
    return session.clock.wallMicros(now) / 1000;
  }

  /** The wait is over: leaves the queue and asks once more. */
  public void askLast(Hold hold) {
    event(Effort.POST, now -> ledger.askLast(hold, now));
  }

  /** Ends a wait, unless it has ended already. */
  public void refuse(Hold hold, Refusal refusal) {
    event(Effort.POST, now -> ledger.refuse(hold, refusal));
  }

  public void release(Hold hold, Effort effort) {
    event(
        effort,
        now -> {
          endIfOverdue(hold, now);
          ledger.release(hold, now);
        });
  }

  /** Gives up a wait or a hold that its caller will never see or close. Allocates nothing. */
  public synchronized void discard(Hold hold) {
    hold.discarded = true;
    hasDiscarded = true;
  }

  /** Ends a hold for a reason that lies outside the table, unless it has ended already. */
  public void lose(Hold hold, LossReason reason) {
    event(
        Effort.POST,
        now -> {
          endIfOverdue(hold, now);
          ledger.lose(hold, reason);
        });
  }

  /** Answers from the deadlines alone, perhaps before the loss is on record. A "no" is final. */
  public boolean isHeld(Hold hold) {
    if (hold.state != Hold.State.HELD) {
      return false;
    }
    long now = now();
    return hold.trust.lasts(now) && !isOverdue(hold, now);
  }

  private static boolean isOverdue(Hold hold, long now) {
    return hold.demand.maxHoldNanos > 0 && now - hold.endNanos >= 0;
  }

  private void endIfOverdue(Hold hold, long now) {
    if (isOverdue(hold, now)) {
      ledger.lose(hold, LossReason.MAX_HOLD);
    }
  }

  private void told(Place place) {
    event(Effort.POST, now -> ledger.places.leave(place));
  }

  // What Redis does, besides what it answers in the exchange.

  /** Shards give out identities by themselves, so a message counts only for the one it names. */
  void published(byte[] message) {
    if (Arrays.equals(message, key)) { // The table has begun a new history.
      event(Effort.POST, now -> pulse.beatDue |= session.identity != Session.NO_IDENTITY);
      return;
    }
    if ((message.length - inbox.length) % Notice.SIZE != Double.BYTES
        || !Arrays.equals(message, 0, inbox.length, inbox, 0, inbox.length)) {
      return;
    }
    ByteBuffer in = ByteBuffer.wrap(message).position(inbox.length);
    long identity = (long) in.getDouble();
    List<Notice> notices = Notice.readAll(in);
    event(
        Effort.POST,
        now -> {
          if (identity == session.identity) {
            notices.forEach(notice -> notice.deliver(session, ledger, errands, pulse, now));
          }
        });
  }

  void failAll(BatonException cause) {
    ledger.refuseAll(new Refusal.Failed(cause));
    errands.failAll(cause);
  }

  // What the clock and the owner do.

  /** Sends a heartbeat when one is due, and sooner while there may be news to fetch. */
  void tick(boolean listening, boolean echoes) {
    event(
        Effort.POST,
        now -> {
          failedEffects.moveTo(ledger.effects);
          if (hasDiscarded) {
            hasDiscarded = false;
            ledger.endDiscarded(now);
          }
          exchange.resendForgotten(now);
          ledger.announceLimits(now);
          boolean expectant =
              ledger.hasWaiters() || ledger.crowds.outdated || session.recoveryLeftNanos > 0;
          pulse.renewalDue |= !session.confirmed;
          pulse.tick(now, expectant, session.sweeping, listening, echoes);
          ledger.shrink();
          errands.dropAbandoned();
        });
  }

  /** How long a recovery has left: 0 if locks can be had now, and -1 if Redis has yet to say. */
  synchronized long nanosUntilReady() {
    return session.confirmed && session.trust.lasts(now()) ? session.recoveryLeftNanos : -1;
  }

  /**
   * For how long to wait at most for a silent member that may hold locks, or 0 if there is none.
   */
  synchronized long silentMemberNanos() {
    return session.memberOverdue ? 1000 * session.longestLeaseMicros : 0;
  }

  /** A lease that another member has and this client has not, if there is one. */
  synchronized OptionalLong otherLeaseMicros() {
    return LongStream.of(session.longestLeaseMicros, session.shortestLeaseMicros)
        .filter(micros -> micros != terms.timing().leaseNanos() / 1000)
        .findFirst();
  }

  /** Fails the waiters and ends the holds, each of which is released once its holder is told. */
  void close() {
    event(
        Effort.POST,
        now -> {
          phase = Phase.CLOSING;
          failAll(new BatonException("Baton was closed"));
          session.endTerm();
          ledger.loseAll(LossReason.CLOSED);
        });
  }

  /** How many shards the namespace has, or 0 if Redis has yet to say. */
  synchronized int shards() {
    return session.latestIdentity == Session.NO_IDENTITY ? 0 : session.shards;
  }

  synchronized boolean isEmpty() {
    return ledger.places.isEmpty();
  }

  void leave() {
    event(
        Effort.POST,
        now -> {
          phase = Phase.LEAVING;
          pulse.beatDue = true;
        });
  }

  synchronized boolean hasLeft() {
    return session.identity == Session.NO_IDENTITY;
  }

  /** Nothing more will be sent, so nobody should wait for a confirmation. */
  void abandon() {
    event(Effort.POST, now -> dropIdentity());
  }
}
