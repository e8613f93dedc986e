package dev.baton;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Inbox;
import dev.baton.engine.lane.Router;
import dev.baton.engine.lock.Locks;
import dev.baton.engine.table.Shards;
import dev.baton.engine.table.Terms;
import dev.baton.redis.Connector;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Puts the parts of one client together, and takes them apart in the opposite order. */
final class Engine {
  final Locks locks;

  private final Deque<Runnable> teardown = new ConcurrentLinkedDeque<>();

  /** Returns once locks can be had. If it throws, it has closed the connector. */
  Engine(Connector connector, Terms terms, int replicas) {
    try {
      teardown.push(connector::close);
      Timing timing = terms.timing();
      Threads threads = new Threads();
      teardown.push(threads::close);
      Router router = new Router(connector, timing, threads);
      teardown.push(router::close);
      router.connect(replicas);
      Shards shards = new Shards(terms, router);
      byte[] channel = terms.inbox().getBytes(UTF_8);
      Inbox inbox = new Inbox(connector, router, timing, threads, channel, shards::published);
      teardown.push(inbox::close);
      teardown.push(shards::close);
      inbox.start();
      threads.every(
          Timing.TICK_NANOS,
          () -> {
            long now = System.nanoTime();
            shards.tick(inbox.isListening());
            router.tick(now);
            inbox.tick(now);
          });
      shards.awaitReady();
      locks = new Locks(shards, timing, threads);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  void close() {
    boolean interrupted = Thread.interrupted();
    while (!teardown.isEmpty()) {
      teardown.pop().run();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
