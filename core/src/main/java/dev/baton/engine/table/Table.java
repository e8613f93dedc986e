package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.Backlog;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.lane.Slots;
import dev.baton.lock.LossReason;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/*
 * One shard of the lock table, as this client sees it. Callers, replies, messages and the clock all
 * come through one method, event(), which orders them under one monitor.
 *
 * I1. Every event first checks whether trust has run out, so none acts on a hold that is over.
 * I2. A reply or a message counts only for the identity that it names.
 * I3. Nothing inside the monitor blocks, wakes a thread or runs users' code.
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
  final boolean needsWitness;
  final byte[] key;
  final byte[] inbox;
  final Exchange exchange;

  private final LongSupplier clock;
  private final Consumer<Effort> sender;
  private final Session session;
  private final Ledger ledger;
  private final Errands errands;
  private final Pulse pulse;

  Phase phase = Phase.OPEN;

  /** {@code sender} is told whenever the exchange has something to give. */
  Table(
      Terms terms,
      int shard,
      int shards,
      boolean needsWitness,
      Backlog backlog,
      LongSupplier clock,
      Consumer<Effort> sender) {
    this.terms = terms;
    this.shard = shard;
    this.needsWitness = needsWitness;
    this.key = Slots.tableKey(terms.namespace(), shard);
    this.inbox = terms.channel(shard).getBytes(UTF_8);
    this.clock = clock;
    this.sender = sender;
    this.pulse = new Pulse(terms.timing(), clock.getAsLong());
    this.session = new Session(terms.timing(), clock.getAsLong());
    session.shards = shards;
    session.shardsSettled = shard > 0;
    this.ledger = new Ledger(terms.who().label(), backlog, this::told);
    this.errands = new Errands(backlog, ledger::effect);
    this.exchange = new Exchange(this, session, ledger, errands, pulse);
  }

  void event(Effort effort, LongConsumer change) {
    List<Runnable> effects;
    boolean send;
    synchronized (this) {
      long now = clock.getAsLong();
      if (session.lapses(now)) {
        ledger.loseAll(LossReason.EXPIRED);
        dropIdentity();
      }
      change.accept(now);
      effects = ledger.takeEffects();
      send = hasWork();
    }
    for (int i = 0; i < effects.size(); i++) {
      effects.get(i).run();
    }
    if (send) {
      sender.accept(effort);
    }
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
    ledger.places.voidAll();
    ledger.crowds.resend();
    errands.voidAll();
  }

  // What callers do.

  /** Joins the queue or, if {@code once}, takes the lock only if it is free. */
  public void ask(Hold hold, boolean once, Effort effort) {
    event(
        effort,
        now -> {
          ensureNotClosed();
          ledger.ask(hold, once, now);
        });
  }

  public void send(Errand errand, Effort effort) {
    event(
        effort,
        now -> {
          ensureNotClosed();
          errands.add(errand);
        });
  }

  public synchronized boolean isClosed() {
    return phase != Phase.OPEN;
  }

  private void ensureNotClosed() {
    if (isClosed()) {
      throw new IllegalStateException("this Baton is closed");
    }
  }

  /**
   * Whether Redis still stands by what it answered in {@code term}, or would be reminded in time.
   */
  public boolean trusts(long term, long now) {
    return session.isTrusted(now) && session.term == term;
  }

  /** Redis's time, never ahead of it. */
  public long redisMillis(long now) {
    return session.redisMillis(now);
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

  /** Gives up a wait or a hold that its caller will never see or close, because of an error. */
  public void discard(Hold hold) {
    refuse(hold, new Refusal.Withdrawn());
    release(hold, Effort.POST);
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

  /** Answers without the monitor while all is well. A "no" is final, so it goes on record. */
  public boolean isHeld(Hold hold) {
    if (hold.state == Hold.State.HELD) {
      long now = clock.getAsLong();
      if (!session.isTrusted(now) || isOverdue(hold, now)) {
        event(Effort.POST, later -> endIfOverdue(hold, later));
      }
    }
    return hold.state == Hold.State.HELD;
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
            notices.forEach(notice -> notice.deliver(session, ledger, errands, now));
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
          boolean expectant =
              ledger.hasWaiters() || ledger.crowds.outdated || session.recoveryLeftNanos > 0;
          pulse.tick(now, expectant, session.sweeping || (expectant && !listening), echoes);
          ledger.shrink();
          errands.dropAbandoned();
        });
  }

  /** How long a recovery has left: 0 if locks can be had now, and -1 if Redis has yet to say. */
  synchronized long nanosUntilReady() {
    return session.confirmed ? session.recoveryLeftNanos : -1;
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
    return session.shardsSettled ? session.shards : 0;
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
