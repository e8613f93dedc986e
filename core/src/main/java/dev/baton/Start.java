package dev.baton;

import dev.baton.engine.Futures;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.redis.Connector;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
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
  private final Thread connecting;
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
        throw e;
      }
      Threads.LOG.log(
          Level.WARNING, "Baton starts without Redis, and keeps trying: " + e.getMessage());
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

  private void keepTrying(Supplier<Engine> connect) {
    while (!Futures.endsBy(engine, System.nanoTime() + RETRY_NANOS)) {
      try {
        Engine made = connect.get();
        if (!publish(made)) {
          made.close();
        }
      } catch (BatonException e) {
        failure = e;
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

  private synchronized boolean publish(Engine made) {
    setUps.forEach(setUp -> setUp.accept(made));
    return engine.complete(made);
  }

  /** Null while there is none. */
  @Nullable Engine now() {
    return engine.isCancelled() ? null : engine.getNow(null);
  }

  Engine await() {
    if (engine.isDone() || Futures.endsBy(engine, System.nanoTime() + Timing.PATIENCE_NANOS)) {
      if (engine.isCancelled()) {
        throw new IllegalStateException("this Baton is closed");
      }
      return engine.join();
    }
    throw notYet();
  }

  BatonException notYet() {
    BatonException last = failure;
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

  /** Like {@link #make}, for something that has to start by itself. */
  <T> T launch(Class<T> type, Function<Engine, T> make) {
    if (now() != null) {
      return make(type, make);
    }
    CompletableFuture<T> launched = engine.thenApply(make);
    return make(type, ready -> launched.join());
  }

  void close() {
    if (engine.cancel(false)) {
      connecting.interrupt();
    } else {
      engine.join().close();
    }
    connector.close();
  }
}
