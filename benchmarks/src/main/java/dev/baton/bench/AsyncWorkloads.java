package dev.baton.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.Baton;
import dev.baton.bench.harness.Contest;
import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Link;
import dev.baton.bench.harness.Redissons;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Runner;
import dev.baton.bench.harness.Tally;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.bench.limit.Limiters;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.redisson.api.RLock;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;

/** The calls that return futures: one thread starts a thousand, and waits for them all. */
final class AsyncWorkloads {
  private static final int IN_FLIGHT = 1000;
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Rate RATE = Rate.of(1_000_000, Duration.ofDays(10));

  /** From a caller's number to its call. */
  private interface Calls extends IntFunction<Supplier<CompletableFuture<?>>> {}

  private AsyncWorkloads() {}

  static List<Workload> all() {
    return List.of(
        locks("spread-async", "1,000 async callers, each on its own name", i -> "order:" + i),
        locks("hot-async", "1,000 async callers on one name", i -> "sku:42"),
        contest(
            "limit-async",
            "1,000 async callers, each on its own key",
            1,
            baton ->
                i -> {
                  RateLimiter limiter = baton.limiter("async", RATE);
                  String key = "user:" + i;
                  return () -> limiter.tryAcquireAsync(key);
                },
            redisson ->
                i -> {
                  RRateLimiter limiter = redisson.getRateLimiter("async:" + i);
                  limiter.trySetRate(RateType.OVERALL, RATE.permits(), RATE.period());
                  return () -> limiter.tryAcquireAsync().toCompletableFuture();
                },
            new Runner(
                "bucket4j",
                Role.PEER,
                (uri, open) -> {
                  var buckets = Limiters.bucket4jAsync(uri, RATE, open);
                  return waves(i -> buckets.apply("user:" + i));
                })));
  }

  private static Workload locks(String name, String description, IntFunction<String> lockOf) {
    return contest(
        name,
        description,
        2,
        baton ->
            i -> {
              DistributedLock lock = baton.lock(lockOf.apply(i));
              return () -> lock.acquireAsync(PATIENCE).thenCompose(Lease::closeAsync);
            },
        redisson ->
            i -> {
              RLock lock = redisson.getLock(lockOf.apply(i));
              return () ->
                  lock.lockAsync(30, SECONDS, i)
                      .thenCompose(held -> lock.unlockAsync(i))
                      .toCompletableFuture();
            });
  }

  private static Workload contest(
      String name,
      String description,
      int trips,
      Function<Baton, Calls> ours,
      Function<RedissonClient, Calls> theirs,
      Runner... others) {
    List<Runner> runners = new ArrayList<>();
    Runner.batons(
            adapter -> (uri, open) -> waves(ours.apply(open.add(adapter.connect(uri.toString())))))
        .forEach(runners::add);
    runners.add(
        new Runner(
            "redisson-lease",
            Role.PEER,
            (uri, open) -> waves(theirs.apply(Redissons.connectUnchecked(uri, open)))));
    runners.addAll(List.of(others));
    runners.add(Link.limit(IN_FLIGHT, trips));
    return new Contest(name, description, runners, List.of(Target.timesBestPeer(1)));
  }

  private static List<Entrant.Operation> waves(Calls calls) {
    List<Supplier<CompletableFuture<?>>> callers =
        IntStream.range(0, IN_FLIGHT).mapToObj(calls).toList();
    // Counted as they end, so that a slow wave is not all or nothing.
    Deque<CompletableFuture<?>> wave = new ArrayDeque<>();
    return List.of(
        new Entrant.Operation() {
          @Override
          public void run(Tally tally) {
            if (wave.isEmpty()) {
              callers.forEach(caller -> wave.add(caller.get()));
            }
            wave.remove().join();
            tally.count(1);
          }

          @Override
          public void drain() {
            wave.forEach(CompletableFuture::join);
            wave.clear();
          }
        });
  }
}
