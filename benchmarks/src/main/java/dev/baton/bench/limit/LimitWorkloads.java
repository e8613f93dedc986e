package dev.baton.bench.limit;

import dev.baton.bench.harness.Contest;
import dev.baton.bench.harness.Entrant.Operation;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Runner;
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
import java.util.stream.Stream;

/** The rate limiters' workloads, with their targets. Each has 64 threads. */
public final class LimitWorkloads {
  private static final int THREADS = 64;
  private static final Rate AMPLE = Rate.of(1_000_000_000, Duration.ofSeconds(1));

  /** Ample for one of many keys, yet slow enough to refill that every key stays in Redis. */
  private static final Rate LASTING = Rate.of(10_000, Duration.ofDays(10));

  private static final LimitOptions EXACT = LimitOptions.defaults();

  /** {@code allowed} is what the decisions should be; others are not counted. */
  private record Load(int clients, int keys, Rate rate, boolean allowed) {}

  private LimitWorkloads() {}

  public static List<Workload> all() {
    Load hot = new Load(2, 1, AMPLE, true);
    Load flood = new Load(1, 1, Rate.of(100, Duration.ofMinutes(1)), false);
    return List.of(
        contest("limit-spread", "6,400 keys", new Load(1, 6_400, LASTING, true), EXACT, 2),
        contest("limit-million", "a million keys", new Load(1, 1_000_000, LASTING, true), EXACT, 2),
        contest("limit-hot", "2 clients, one key, all allowed", hot, EXACT, 1.1),
        contest(
            "limit-prepaid", "the same, with batches of 10,000", hot, EXACT.prepaid(10_000), 20),
        contest("limit-flood", "one key far over its limit", flood, EXACT, 100));
  }

  private static Workload contest(
      String name, String description, Load load, LimitOptions options, double factor) {
    Stream<Runner> batons = Runner.batons(adapter -> setup(load, Limiters.baton(adapter, options)));
    Stream<Runner> peers =
        Stream.of(
            new Runner("redisson", Role.PEER, setup(load, Limiters.redisson())),
            new Runner(
                "bucket4j", Role.PEER, setup(load, Limiters.bucket4j(Optimization.NONE_OPTIMIZED))),
            new Runner(
                "bucket4j-batch",
                Role.PEER,
                setup(load, Limiters.bucket4j(Optimizations.batching()))));
    return new Contest(
        name,
        description,
        Stream.concat(batons, peers).toList(),
        List.of(Target.timesBestPeer(factor)));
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
                .mapToObj(i -> limiterOf.apply("user:" + i))
                .toArray(BooleanSupplier[]::new);
        for (int thread = 0; thread < THREADS / load.clients; thread++) {
          threads.add(cycling(keys, thread * (load.keys / THREADS), load.allowed));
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
