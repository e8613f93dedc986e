package dev.baton.engine.cache;

import static java.util.Objects.requireNonNull;

import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import dev.baton.engine.command.Keyspace;
import dev.baton.engine.connection.Script;
import dev.baton.engine.lock.StoreLocks;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.topology.Router;
import dev.baton.internal.Messages;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** The caches of one Baton, and what they share. */
public final class Caches {
  private static final Script SCRIPT = new Script(Caches.class, List.of("cache.lua"));
  private static final Duration SHORTEST_TTL = Duration.ofMillis(1);
  private static final Duration LONGEST_TTL = Duration.ofDays(366);

  private final Keyspace keyspace;
  private final Keyspace plain;
  private final Loads loads;
  private final Scheduler scheduler;

  /** Shared by name, since an application may describe its cache anew for every call. */
  private final List<ReadStats> statsByHash = Stream.generate(ReadStats::new).limit(256).toList();

  public Caches(Router router, String namespace, IntSupplier shards, StoreLocks locks) {
    this.scheduler = router.scheduler;
    this.keyspace = new Keyspace(router, namespace, shards, 'c', SCRIPT);
    this.plain = new Keyspace(router, namespace, shards, 'c', null);
    this.loads = new Loads(locks, scheduler);
  }

  public <V> Cache<V> cache(String name, Codec<V> codec, Duration ttl) {
    Keyspace.Group keys = keyspace.group("cache name", name);
    requireNonNull(codec, "codec must not be null");
    if (requireNonNull(ttl, "ttl must not be null").compareTo(SHORTEST_TTL) < 0
        || ttl.compareTo(LONGEST_TTL) > 0) {
      throw new IllegalArgumentException(
          "ttl must be from 1 ms to 366 days, but was " + Messages.duration(ttl));
    }
    ReadStats stats = statsByHash.get(Math.floorMod(name.hashCode(), statsByHash.size()));
    return new TypedCache<>(
        new Entries(
            keys,
            plain.group("cache name", name),
            stats,
            "no answer from cache " + Messages.quoted(name),
            name,
            ttl,
            scheduler),
        loads,
        codec);
  }
}
