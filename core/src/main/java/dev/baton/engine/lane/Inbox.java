package dev.baton.engine.lane;

import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.redis.Connector;
import dev.baton.redis.ErrorReply;
import dev.baton.redis.Subscription;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A client's one subscription. Messages only make hand-offs faster: polls find whatever is lost
 * here. Heartbeats echo an empty message, so a subscription that stays quiet is dead, and replaced.
 */
public final class Inbox implements AutoCloseable {

  private final Connector connector;
  private final Router router;
  private final Timing timing;
  private final Threads threads;
  private final byte[] channel;
  private final Consumer<byte[]> listener;
  private final Thread thread = Threads.daemon("inbox", this::serve);

  private volatile @Nullable Subscription subscription;
  private volatile @Nullable Lane beside;
  private volatile long heardNanos;
  private volatile boolean listening;
  private volatile boolean closed;

  public Inbox(
      Connector connector,
      Router router,
      Timing timing,
      Threads threads,
      byte[] channel,
      Consumer<byte[]> listener) {
    this.connector = connector;
    this.router = router;
    this.timing = timing;
    this.threads = threads;
    this.channel = channel;
    this.listener = listener;
  }

  public void start() {
    thread.start();
  }

  /** Whether messages can be expected to arrive. */
  public boolean isListening() {
    return listening;
  }

  private void serve() {
    while (!closed) {
      long pauseNanos = timing.pollNanos();
      Lane primary = router.laneOf(0);
      try (Subscription opened = connector.subscribe(primary.node, Router.DIAL_TIMEOUT)) {
        beside = primary;
        heardNanos = System.nanoTime();
        subscription = opened;
        if (!closed) {
          opened.listen(channel, () -> listening = true, this::hear);
        }
      } catch (IOException | RuntimeException | Error e) {
        Threads.LOG.log(Level.DEBUG, "Baton has no subscription, and polls instead", e);
        pauseNanos = e instanceof ErrorReply ? timing.leaseNanos() : pauseNanos;
      }
      subscription = null;
      listening = false;
      if (!closed) {
        LockSupport.parkNanos(this, pauseNanos);
      }
    }
  }

  private void hear(byte[] message) {
    heardNanos = System.nanoTime();
    if (message.length > 0) {
      listener.accept(message);
    }
  }

  public void tick(long now) {
    Subscription current = subscription;
    if (current != null && (now - heardNanos > timing.trustNanos() || beside != router.laneOf(0))) {
      subscription = null;
      threads.callback(current::close);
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
