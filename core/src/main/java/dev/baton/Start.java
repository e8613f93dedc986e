package dev.baton;

import dev.baton.engine.Futures;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.UnsafeServerException;
import dev.baton.lock.Election;
import dev.baton.redis.Connector;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A Baton's engine, which may still be connecting. Until it has, locks, generators and limiters are
 * stand-ins that make the real one at their first call, so an application can wire itself up.
 */
final class Start {
  private static final long RETRY_NANOS = 250_000_000;

  private final Connector connector;
  private final CompletableFuture<Engine> engine = new CompletableFuture<>();
  private final List<Consumer<Engine>> setUps = new ArrayList<>();
  private final List<PendingElection> elections = new ArrayList<>();
  private final Thread connecting;
  private volatile boolean closed;
  private volatile @Nullable BatonException failure;

  /** Owns the connector. With {@code patient}, an unavailable Redis is tried again and again. */
  Start(Connector connector, Supplier<Engine> connect, boolean patient) {
    this.connector = connector;
    this.connecting = Threads.daemon("connect", () -> keepTrying(connect));
    try {
      engine.complete(connect.get());
    } catch (RuntimeException | Error e) {
      if (!(patient && e instanceof RedisUnavailableException unavailable)) {
        connector.close();
        if (e instanceof UnsafeServerException) {
          throw plain(e);
        }
        throw e;
      }
      Threads.logSafely(
          Level.WARNING, "Baton starts without Redis, and keeps trying: " + e.getMessage(), null);
      failure = unavailable;
      connecting.start();
    }
  }

  static Connector.Provider adapter() {
    return ServiceLoader.load(Connector.Provider.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(Connector.Provider::hasItsClient)
        .min(Comparator.comparing(provider -> provider.getClass().getName()))
        .orElseThrow(
            () -> new IllegalStateException("add baton-jedis or baton-lettuce to the class path"));
  }

  /** Users cannot name the engine's own type. */
  private static BatonException plain(Throwable refusal) {
    return new BatonException(String.valueOf(refusal.getMessage()), refusal.getCause());
  }

  private void keepTrying(Supplier<Engine> connect) {
    while (!closed) {
      try {
        LockSupport.parkNanos(RETRY_NANOS);
        if (!engine.isDone()) {
          attempt(connect);
        }
        if (engine.isDone()) {
          launchElections();
          return;
        }
      } catch (Throwable e) {
        if (!closed) {
          Threads.report(e);
        }
      }
    }
  }

  private void attempt(Supplier<Engine> connect) {
    Engine made = null;
    try {
      made = connect.get();
      publish(made);
    } catch (UnsafeServerException e) {
      failure = e;
      if (engine.completeExceptionally(e)) {
        Threads.logSafely(Level.ERROR, "Baton has stopped connecting: " + e.getMessage(), null);
      }
    } catch (BatonException e) {
      failure = e;
    } finally {
      if (made != null && !made.equals(now())) {
        made.close();
      }
    }
  }

  /** Runs {@code setUp} before the engine is first used. */
  synchronized void whenReady(Consumer<Engine> setUp) {
    Engine ready = now();
    if (ready == null) {
      setUps.add(setUp);
    } else {
      setUp.accept(ready);
    }
  }

  private synchronized void publish(Engine made) {
    setUps.forEach(setUp -> setUp.accept(made));
    engine.complete(made);
  }

  /** Unlike a stand-in, an election has to start by itself. */
  Election election(String name, Election.Listener listener) {
    ensureNotClosed();
    synchronized (this) {
      if (!engine.isDone()) {
        PendingElection pending = new PendingElection(this, name, listener);
        elections.add(pending);
        return pending;
      }
    }
    return await().locks.election(name, listener);
  }

  private synchronized void launchElections() {
    Engine ready = now();
    if (ready != null) {
      elections.forEach(election -> election.launch(ready));
    }
    elections.clear();
  }

  /** Null while there is none. */
  @Nullable Engine now() {
    return engine.isDone() && !engine.isCompletedExceptionally() ? engine.join() : null;
  }

  Engine await() {
    if (!engine.isDone()) {
      Futures.endsBy(engine, System.nanoTime() + Timing.PATIENCE_NANOS);
    }
    Engine ready = now();
    if (ready == null) {
      ensureNotClosed();
      throw notYet();
    }
    return ready;
  }

  void ensureNotClosed() {
    if (closed) {
      throw new IllegalStateException("this Baton is closed");
    }
  }

  BatonException notYet() {
    BatonException last = failure;
    if (last instanceof UnsafeServerException) {
      return plain(last);
    }
    String message =
        "Baton has yet to connect. The last failure: " + (last == null ? "" : last.getMessage());
    return last instanceof RedisUnavailableException
        ? new RedisUnavailableException(message, last)
        : new BatonException(message, last);
  }

  /** The real thing if there is an engine, and a stand-in if not. */
  <T> T make(Class<T> type, Function<Engine, T> make) {
    Engine ready = now();
    return ready != null ? make.apply(ready) : StandIn.of(type, this, make::apply);
  }

  void close() {
    closed = true;
    engine.cancel(false);
    Engine ready = now();
    if (ready == null) {
      connecting.interrupt();
    } else {
      ready.close();
    }
    connector.close();
  }
}
