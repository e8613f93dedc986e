package dev.baton.engine.pubsub;

import dev.baton.engine.runtime.BatonThread;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import dev.baton.redis.ErrorReply;
import dev.baton.redis.Subscription;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A client's subscription on one node. Messages only make hand-offs faster: polls find whatever is
 * lost here. Heartbeats echo an empty message, so a subscription that stays quiet is dead, and
 * replaced.
 */
final class Subscriber implements AutoCloseable {

  private final Connector connector;
  private final Address node;
  private final Timing timing;
  private final Scheduler scheduler;
  private final byte[][] channels;
  private final Consumer<byte[]> listener;
  private final Thread thread = new BatonThread("subscriber", this::serve);

  private volatile @Nullable Subscription subscription;

  private volatile long receivedNanos;
  private volatile boolean listening;
  private volatile boolean closed;

  Subscriber(
      Connector connector,
      Address node,
      Timing timing,
      Scheduler scheduler,
      byte[][] channels,
      Consumer<byte[]> listener) {
    this.connector = connector;
    this.node = node;
    this.timing = timing;
    this.scheduler = scheduler;
    this.channels = channels;
    this.listener = listener;
  }

  void start() {
    thread.start();
  }

  /** Whether messages can be expected to arrive. */
  boolean isListening() {
    return listening;
  }

  private void serve() {
    while (!closed) {
      long pauseNanos = timing.pollNanos();
      try {
        pauseNanos = listen();
      } catch (Throwable e) {
        scheduler.report(e);
      }
      subscription = null;
      listening = false;
      if (!closed) {
        LockSupport.parkNanos(this, pauseNanos);
      }
    }
  }

  /** Returns when the subscription has ended, with how long to wait before the next. */
  private long listen() {
    try (Subscription opened = connector.subscribe(node, Timing.DIAL_TIMEOUT)) {
      receivedNanos = scheduler.now();
      subscription = opened;
      if (!closed) {
        opened.listen(channels, () -> listening = true, this::receive);
      }
      return timing.pollNanos();
    } catch (IOException | RuntimeException e) {
      scheduler.log(Level.DEBUG, "Baton has no subscription, and polls instead", e);
      return e instanceof ErrorReply ? timing.leaseNanos() : timing.pollNanos();
    }
  }

  private void receive(byte[] message) {
    receivedNanos = scheduler.now();
    if (message.length > 0) {
      listener.accept(message);
    }
  }

  void tick(long now) {
    Subscription current = subscription;
    if (current != null && now - receivedNanos > timing.heartbeatNanos() * 8 / 3) {
      scheduler.internal(current::close);
      subscription = null;
    }
  }

  @Override
  public void close() {
    closed = true;
    Subscription current = subscription;
    if (current != null) {
      current.close();
    }
    LockSupport.unpark(thread);
  }
}
