package dev.baton.engine.table;

import dev.baton.BatonException;
import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.EventMonitor;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.StoreShard;
import dev.baton.engine.store.StoreShard.Request;
import dev.baton.engine.store.WaiterReport;
import dev.baton.engine.table.Session.Phase;
import dev.baton.lock.LossReason;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One shard of the lock table, as this client sees it. It has no socket or thread: a subclass
 * carries the exchange's batches to Redis.
 */
abstract class TableClient implements StoreShard, EventMonitor.Store {
  final EventMonitor monitor;
  final Session session;
  final BatchExchange exchange;

  TableClient(Session session, Backlog backlog, Ticker ticker, Consumer<Throwable> errors) {
    this.monitor = new EventMonitor(ticker, this, errors);
    this.session = session;
    this.exchange = new BatchExchange(monitor, session, backlog, this::consultWitness);
  }

  /** The exchange has a heartbeat to be confirmed. */
  abstract void consultWitness();

  // What the layer above asks for.

  @Override
  public final EventMonitor monitor() {
    return monitor;
  }

  @Override
  public final Request want(
      LockSpec spec, boolean tryOnly, @Nullable Request downgraded, Listener listener) {
    return exchange.entries.add(
        spec, tryOnly, downgraded instanceof QueueEntry held ? held.id : 0, listener);
  }

  @Override
  public final void drop(Request request, @Nullable Runnable done) {
    exchange.entries.drop((QueueEntry) request, done);
  }

  @Override
  public final void report(List<WaiterReport> reports, long now) {
    exchange.reports.replace(reports, now);
  }

  @Override
  public final Timing timing() {
    return session.timing;
  }

  @Override
  public final long roundTripNanos() {
    return session.roundTripNanos;
  }

  public final void send(TableCommand command, SendMode mode) {
    command.sentNanos = monitor.now();
    monitor.run(mode, true, now -> exchange.commands.add(command));
  }

  // What the monitor asks for.

  @Override
  public final boolean hasWork() {
    return exchange.hasWork();
  }

  @Override
  public final void expire() {
    exchange.entries.tellAll(listener -> listener.lost(LossReason.EXPIRED));
    exchange.endSession();
  }

  @Override
  public final void reset(BatonException cause) {
    exchange.entries.clear();
    exchange.commands.failAll(cause);
    exchange.endSession();
  }

  // What Redis does, besides what it answers in the exchange.

  /** Shards give out session ids by themselves, so a message counts only for the one it names. */
  final void published(byte[] message) {
    byte[] channel = session.channel;
    if (Arrays.equals(message, session.key)) { // The table has begun a new history.
      monitor.run(now -> exchange.schedule.heartbeatDue |= session.id != Session.NONE);
    } else if ((message.length - channel.length) % Notification.SIZE == Double.BYTES
        && Arrays.equals(message, 0, channel.length, channel, 0, channel.length)) {
      ByteBuffer in = ByteBuffer.wrap(message).position(channel.length);
      long id = (long) in.getDouble();
      List<Notification> notifications = Notification.readAll(in);
      monitor.run(
          now -> {
            if (id == session.id) {
              notifications.forEach(each -> exchange.deliver(each, now));
            }
          });
    }
  }

  // What the timer and the owner do.

  /** Sends a heartbeat when one is due, and sooner while there may be news to fetch. */
  final void tick(boolean listening, boolean echoes) {
    monitor.run(
        now -> {
          exchange.resendIfForgotten(now);
          exchange.entries.tick(now);
          exchange.commands.dropAbandoned();
          boolean expectsNews =
              exchange.entries.hasWaiting()
                  || exchange.reports.outdated
                  || session.recoveryLeftNanos() > 0;
          exchange.schedule.renewalDue |= !session.confirmed;
          exchange.schedule.tick(now, expectsNews, session.latest.sweeping(), listening, echoes);
        });
  }

  final <T> T read(Function<Session, T> reader) {
    synchronized (monitor) {
      return reader.apply(session);
    }
  }

  /** How long a recovery has left: 0 if locks can be had now, and -1 if Redis has yet to say. */
  final long nanosUntilReady() {
    synchronized (monitor) {
      boolean known = session.confirmed && monitor.validity().isAhead(monitor.now());
      return known ? session.recoveryLeftNanos() : -1;
    }
  }

  /** Fails the waiters and ends the holds, each of which is released once its holder is told. */
  final void close() {
    monitor.close();
    monitor.run(
        now -> {
          session.phase = Phase.CLOSING;
          session.generation.incrementAndGet();
          exchange.failAll(new BatonException("Baton was closed"));
          exchange.entries.tellAll(listener -> listener.lost(LossReason.CLOSED));
        });
  }

  final boolean isEmpty() {
    return read(any -> exchange.entries.count() == 0);
  }

  final void leave() {
    monitor.run(
        now -> {
          session.phase = Phase.LEAVING;
          exchange.schedule.heartbeatDue = true;
        });
  }
}
