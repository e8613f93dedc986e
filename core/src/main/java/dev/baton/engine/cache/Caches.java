package dev.baton.engine.cache;

import static java.util.Objects.requireNonNull;

import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import dev.baton.engine.lane.Keyspace;
import dev.baton.engine.lane.Router;
import dev.baton.engine.lane.Script;
import dev.baton.engine.lock.Locks;
import dev.baton.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The caches of one Baton, and what they share. */
public final class Caches {
  private static final Script SCRIPT = new Script(Caches.class, List.of("cache.lua"));
  private static final Duration SHORTEST_TTL = Duration.ofMillis(1);
  private static final Duration LONGEST_TTL = Duration.ofDays(366);

  private final Keyspace keyspace;
  private final Keyspace plain;
  private final Loads loads;

  /** Shared by name, since an application may describe its cache anew for every call. */
  private final List<Habit> habitsByHash = Stream.generate(Habit::new).limit(256).toList();

  public Caches(Router router, String namespace, int shards, Locks locks) {
    this.keyspace = new Keyspace(router, namespace, shards, 'c', SCRIPT);
    this.plain = new Keyspace(router, namespace, shards, 'c', null);
    this.loads = new Loads(locks);
  }

  public <V> Cache<V> cache(String name, Codec<V> codec, Duration ttl) {
    Keyspace.Family keys = keyspace.family("cache name", name);
    requireNonNull(codec, "codec must not be null");
    if (requireNonNull(ttl, "ttl must not be null").compareTo(SHORTEST_TTL) < 0
        || ttl.compareTo(LONGEST_TTL) > 0) {
      throw new IllegalArgumentException(
          "ttl must be from 1 ms to 366 days, but was " + Words.duration(ttl));
    }
    Habit habit = habitsByHash.get(Math.floorMod(name.hashCode(), habitsByHash.size()));
    return new TypedCache<>(
        new Entries(keys, plain.family("cache name", name), habit, name, ttl), loads, codec);
  }
}
