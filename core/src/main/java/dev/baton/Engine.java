package dev.baton;

import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.cache.Caches;
import dev.baton.engine.id.Ids;
import dev.baton.engine.lane.Inboxes;
import dev.baton.engine.lane.Router;
import dev.baton.engine.limit.Limits;
import dev.baton.engine.lock.Jobs;
import dev.baton.engine.lock.Locks;
import dev.baton.engine.table.Shards;
import dev.baton.engine.table.Terms;
import dev.baton.lock.Bridge;
import dev.baton.redis.Connector;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** Puts the parts of one client together, and takes them apart in the opposite order. */
final class Engine {
  final Locks locks;
  final Jobs jobs;
  final Ids ids;
  final Limits limits;
  final Caches caches;

  private final Deque<Runnable> teardown = new ConcurrentLinkedDeque<>();

  record Settings(Terms terms, int replicas, @Nullable Bridge bridge) {}

  /** Returns once locks can be had. The connector stays the caller's. */
  Engine(Connector connector, Settings settings) {
    try {
      Terms terms = settings.terms;
      Timing timing = terms.timing();
      Threads threads = new Threads();
      teardown.push(threads::close);
      Router router = new Router(connector, timing, threads);
      teardown.push(router::close);
      router.connect(settings.replicas);
      Shards shards = new Shards(terms, router);
      Inboxes inboxes =
          new Inboxes(connector, router, timing, threads, terms::channel, shards::published);
      teardown.push(inboxes::close);
      teardown.push(shards::close);

      threads.every(
          Timing.TICK_NANOS,
          () -> {
            long now = System.nanoTime();
            shards.tick(now, inboxes);
            router.tick(now);
          });
      shards.awaitReady();
      locks = new Locks(shards, router, timing, threads, settings.bridge);
      jobs = new Jobs(locks);
      ids = new Ids(shards, locks, timing, threads);
      teardown.push(ids::close);
      limits = new Limits(router, terms.namespace(), shards.count(), threads);
      caches = new Caches(router, terms.namespace(), shards.count(), locks);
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
