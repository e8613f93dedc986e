package dev.baton;

import dev.baton.engine.Events;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.cache.Caches;
import dev.baton.engine.id.Ids;
import dev.baton.engine.inspect.Census;
import dev.baton.engine.lane.Inboxes;
import dev.baton.engine.lane.Router;
import dev.baton.engine.limit.Limits;
import dev.baton.engine.lock.Jobs;
import dev.baton.engine.lock.Locks;
import dev.baton.engine.table.Shards;
import dev.baton.engine.table.Terms;
import dev.baton.lock.Bridge;
import dev.baton.observe.BatonListener;
import dev.baton.redis.Connector;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** Puts the parts of one client together, and takes them apart in the opposite order. */
final class Engine {
  final Locks locks;
  final Jobs jobs;
  final Ids ids;
  final Limits limits;
  final Caches caches;
  final Shards shards;
  final Census census;

  private final Deque<Runnable> teardown = new ConcurrentLinkedDeque<>();

  // Only the clock thread uses it.
  private boolean wasRecovering;

  record Settings(
      Terms terms, int replicas, @Nullable Bridge bridge, List<BatonListener> listeners) {}

  /** Returns once locks can be had. The connector stays the caller's. */
  Engine(Connector connector, Settings settings) {
    Preload.run();
    try {
      Terms terms = settings.terms;
      Timing timing = terms.timing();
      Threads threads = new Threads();
      teardown.push(threads::close);
      Router router = new Router(connector, timing, threads);
      teardown.push(router::close);
      router.connect(settings.replicas);
      Shards shards = new Shards(terms, router);
      this.shards = shards;
      Inboxes inboxes =
          new Inboxes(
              connector,
              router,
              timing,
              threads,
              terms::channel,
              terms.channelOfAll(),
              shards::published);
      teardown.push(inboxes::close);
      teardown.push(shards::close);

      threads.every(
          Timing.TICK_NANOS,
          () -> {
            long now = System.nanoTime();
            shards.tick(now, inboxes);
            router.tick(now);
          });
      Events events = settings.listeners.isEmpty() ? null : new Events(settings.listeners, threads);
      if (events != null) {
        threads.every(Timing.TICK_NANOS, () -> noticeRecovery(events));
      }
      shards.awaitReady();
      census = new Census(router, terms.namespace());
      locks = new Locks(shards, router, timing, threads, settings.bridge, events);
      jobs = new Jobs(locks);
      ids = new Ids(shards, locks, timing, events);
      teardown.push(ids::close);
      limits = new Limits(router, terms.namespace(), shards.count(), threads, events);
      caches = new Caches(router, terms.namespace(), shards.count(), locks);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  private void noticeRecovery(Events events) {
    boolean recovering = shards.isRecovering();
    if (recovering && !wasRecovering) {
      events.post(BatonListener::recovering);
    }
    wasRecovering = recovering;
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
