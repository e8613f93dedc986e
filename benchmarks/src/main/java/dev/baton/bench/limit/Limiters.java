package dev.baton.bench.limit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Redissons;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.BucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.net.URI;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;

/** Each library's limiter, as a way from a key to the call that takes one permit for it. */
public final class Limiters {
  /** Connects one client. */
  @FunctionalInterface
  interface Library {
    Function<String, BooleanSupplier> connect(URI uri, Rate rate, Resources open);
  }

  private Limiters() {}

  static Library baton(Adapter adapter, LimitOptions options) {
    String name = unique();
    return (uri, rate, open) -> {
      RateLimiter limiter = open.add(adapter.connect(uri.toString())).limiter(name, options, rate);
      return key -> () -> limiter.tryAcquire(key).allowed();
    };
  }

  static Library redisson() {
    String name = unique();
    return (uri, rate, open) -> {
      RedissonClient redisson = Redissons.connect(uri, open);
      return key -> {
        RRateLimiter limiter = redisson.getRateLimiter(name + key);
        limiter.trySetRate(RateType.OVERALL, rate.permits(), rate.period());
        return limiter::tryAcquire;
      };
    };
  }

  static Library bucket4j(Optimization optimization) {
    String name = unique();
    return (uri, rate, open) -> {
      var buckets = buckets(uri, open);
      BucketConfiguration limit = configuration(rate);
      return key -> {
        BucketProxy bucket =
            buckets
                .builder()
                .withOptimization(optimization)
                .build((name + key).getBytes(UTF_8), () -> limit);
        return () -> bucket.tryConsume(1);
      };
    };
  }

  public static Function<String, Supplier<CompletableFuture<?>>> bucket4jAsync(
      URI uri, Rate rate, Resources open) {
    var buckets = buckets(uri, open).asAsync();
    var limit = CompletableFuture.completedFuture(configuration(rate));
    String name = unique();
    return key -> {
      var bucket = buckets.builder().build((name + key).getBytes(UTF_8), () -> limit);
      return () -> bucket.tryConsume(1);
    };
  }

  private static ProxyManager<byte[]> buckets(URI uri, Resources open) {
    var builder =
        Rig.isCluster(uri)
            ? Bucket4jLettuce.casBasedBuilder(open.add(RedisClusterClient.create(uri.toString())))
            : Bucket4jLettuce.casBasedBuilder(open.add(RedisClient.create(uri.toString())));
    return builder
        .expirationAfterWrite(
            ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(
                Duration.ofSeconds(10)))
        .build();
  }

  private static BucketConfiguration configuration(Rate rate) {
    return BucketConfiguration.builder()
        .addLimit(stage -> stage.capacity(rate.burst()).refillGreedy(rate.permits(), rate.period()))
        .build();
  }

  /** So that no contender or workload inherits another's usage. */
  private static String unique() {
    return UUID.randomUUID().toString().substring(0, 6);
  }
}
