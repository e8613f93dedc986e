package dev.baton.bench.limit;

import static dev.baton.bench.harness.Site.NEAR;

import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Contest;
import dev.baton.bench.harness.Entrant.Operation;
import dev.baton.bench.harness.Link;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Runner;
import dev.baton.bench.harness.Site;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.bench.limit.Limiters.Library;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The rate limiters' workloads, with their targets. */
public final class LimitWorkloads {
  private static final Rate AMPLE = Rate.of(1_000_000_000, Duration.ofSeconds(1));

  /** Ample for one of many keys, yet slow enough to refill that every key stays in Redis. */
  private static final Rate LASTING = Rate.of(10_000, Duration.ofDays(10));

  private static final LimitOptions EXACT = LimitOptions.defaults();

  /** {@code allowed} is what the decisions should be; others are not counted. */
  private record Load(
      int clients, int threads, int keys, int keyBytes, Rate rate, boolean allowed) {
    static Load spread(int threads, int keys, int keyBytes) {
      return new Load(1, threads, keys, keyBytes, LASTING, true);
    }
  }

  private LimitWorkloads() {}

  public static List<Workload> all() {
    Load spread = Load.spread(64, 6_400, 0);
    Load hot = new Load(2, 64, 1, 0, AMPLE, true);
    Load flood = new Load(1, 64, 1, 0, Rate.of(100, Duration.ofMinutes(1)), false);
    return List.of(
        contest("limit-spread", "64 threads, 6,400 keys", spread, NEAR, EXACT, 3),
        contest(
            "limit-million",
            "64 threads, a million keys",
            Load.spread(64, 1_000_000, 0),
            NEAR,
            EXACT,
            2),
        contest("limit-hot", "2 clients x 32 threads, one key, all allowed", hot, NEAR, EXACT, 1.1),
        contest(
            "limit-prepaid",
            "the same, with batches of 10,000",
            hot,
            NEAR,
            EXACT.prepaid(10_000),
            20),
        contest("limit-flood", "64 threads, one key far over its limit", flood, NEAR, EXACT, 100),
        contest("limit-solo", "one thread", Load.spread(1, 6_400, 0), NEAR, EXACT, 2),
        contest("limit-1000", "1,000 threads", Load.spread(1000, 6_400, 0), NEAR, EXACT, 1),
        contest(
            "limit-virtual",
            "10,000 virtual threads",
            Load.spread(10_000, 20_000, 0),
            NEAR,
            EXACT,
            1),
        contest(
            "limit-long",
            "limit-spread with keys of 500 bytes",
            Load.spread(64, 6_400, 500),
            NEAR,
            EXACT,
            1),
        contest("limit-far", "limit-spread across a 0.6 ms round trip", spread, Site.FAR, EXACT, 1),
        contest("limit-cluster", "limit-spread on a Cluster", spread, Site.CLUSTER, EXACT, 1));
  }

  private static Workload contest(
      String name, String description, Load load, Site site, LimitOptions options, double factor) {
    List<Runner> runners = new ArrayList<>();
    Runner.batons(adapter -> setup(load, Limiters.baton(adapter, options))).forEach(runners::add);
    if (load.keys
        < 1_000_000) { // Redisson needs a call to make each limiter, which takes too long.
      runners.add(new Runner("redisson", Role.PEER, setup(load, Limiters.redisson())));
    }
    runners.add(
        new Runner(
            "bucket4j", Role.PEER, setup(load, Limiters.bucket4j(Optimization.NONE_OPTIMIZED))));
    runners.add(
        new Runner(
            "bucket4j-batch", Role.PEER, setup(load, Limiters.bucket4j(Optimizations.batching()))));
    if (load.allowed && options.prepaid() == 0) {
      runners.add(Link.limit(load.threads, 1));
    }
    return new Contest(
        name,
        description,
        site,
        load.threads > 1000,
        runners,
        load.threads > 1
            ? List.of(Target.timesBestPeer(factor))
            : List.of(
                Target.timesBestPeer(factor).onlyFor(Adapter.JEDIS.label),
                Target.timesBestPeer(1.5).onlyFor(Adapter.LETTUCE.label)));
  }

  /** A key's limiter is made before the rounds, so only decisions are timed. */
  private static Runner.Setup setup(Load load, Library library) {
    return (uri, open) -> {
      List<Operation> threads = new ArrayList<>();
      for (int client = 0; client < load.clients; client++) {
        var limiterOf = library.connect(uri, load.rate, open);
        BooleanSupplier[] keys =
            IntStream.range(0, load.keys)
                .parallel()
                .mapToObj(
                    i -> limiterOf.apply("_".repeat(Math.max(0, load.keyBytes - 9)) + "user:" + i))
                .toArray(BooleanSupplier[]::new);
        for (int thread = 0; thread < load.threads / load.clients; thread++) {
          threads.add(cycling(keys, thread * (load.keys / load.threads), load.allowed));
        }
      }
      return threads;
    };
  }

  private static Operation cycling(BooleanSupplier[] keys, int first, boolean expected) {
    int[] next = {first};
    return tally -> {
      next[0] = next[0] + 1 == keys.length ? 0 : next[0] + 1;
      tally.count(keys[next[0]].getAsBoolean() == expected ? 1 : 0);
    };
  }
}
