package dev.baton.bench;

import static java.util.Objects.requireNonNull;

import dev.baton.bench.harness.Contest;
import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Link;
import dev.baton.bench.harness.Redissons;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Runner;
import dev.baton.bench.harness.Springs;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Hits on the cache, beside a plain GET through Redisson and through Spring Data Redis. */
final class CacheWorkloads {
  private static final Duration TTL = Duration.ofMinutes(5);
  private static final List<String> KEYS =
      IntStream.range(0, 1000).mapToObj(i -> "sku:" + i).toList();

  private CacheWorkloads() {}

  static List<Workload> all() {
    return List.of(
        hits("cache", "64 threads read values of 100 bytes", 64, 100),
        hits("cache-large", "the same, of 20 kB", 64, 20_000),
        hits("cache-solo", "one thread reads values of 100 bytes", 1, 100));
  }

  private static Workload hits(String name, String description, int threads, int bytes) {
    String value = "v".repeat(bytes);
    List<Runner> runners = new ArrayList<>();
    Runner.batons(
            adapter ->
                (uri, open) -> {
                  Cache<String> cache =
                      open.add(adapter.connect(uri.toString())).cache(name, Codec.text(), TTL);
                  return reading(threads, value, cache::put, key -> cache.get(key).orElseThrow());
                })
        .forEach(runners::add);
    runners.add(
        new Runner(
            "redisson",
            Role.PEER,
            (uri, open) -> {
              RedissonClient redisson = Redissons.connect(uri, open);
              return reading(
                  threads,
                  value,
                  (key, text) ->
                      redisson
                          .<String>getBucket("cached:" + key, StringCodec.INSTANCE)
                          .set(text, TTL),
                  key -> redisson.<String>getBucket("cached:" + key, StringCodec.INSTANCE).get());
            }));
    runners.add(
        new Runner(
            "spring-data",
            Role.PEER,
            (uri, open) -> {
              var values = new StringRedisTemplate(Springs.connect(uri, open)).opsForValue();
              return reading(
                  threads,
                  value,
                  (key, text) -> values.set("cached:" + key, text, TTL),
                  key -> requireNonNull(values.get("cached:" + key)));
            }));
    runners.add(Link.limit(threads, 1));
    return new Contest(name, description, runners, List.of(Target.timesBestPeer(1)));
  }

  private static List<Entrant.Operation> reading(
      int threads, String value, BiConsumer<String, String> put, UnaryOperator<String> get) {
    KEYS.forEach(key -> put.accept(key, value));
    return Collections.nCopies(
        threads,
        tally ->
            tally.count(
                get.apply(KEYS.get(ThreadLocalRandom.current().nextInt(KEYS.size()))).equals(value)
                    ? 1
                    : 0));
  }
}
