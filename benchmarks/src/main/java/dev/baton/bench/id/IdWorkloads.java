package dev.baton.bench.id;

import static java.util.Collections.nCopies;

import dev.baton.Baton;
import dev.baton.bench.harness.Contest;
import dev.baton.bench.harness.Entrant.Operation;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Runner;
import dev.baton.bench.harness.Site;
import dev.baton.bench.harness.Springs;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.id.IdGenerator;
import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import me.ahoo.cosid.segment.SegmentChainId;
import me.ahoo.cosid.spring.redis.SpringRedisIdSegmentDistributor;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The ID generators' workloads, with their targets. */
public final class IdWorkloads {
  private static final int IDS_PER_STEP = 1000;

  private IdWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        counter("counter", "one thread draws from a counter", 1, Site.NEAR, 1),
        counter("counter-8", "eight threads draw from one counter", 8, Site.NEAR, 1),
        counter("counter-far", "64 threads, across a 0.6 ms round trip", 64, Site.FAR, 1),
        new CounterPauses(),
        atCeiling("sequence", baton -> baton.sequence("orders")),
        atCeiling("snowflake", baton -> baton.snowflake("orders")));
  }

  private static Workload counter(
      String name, String description, int threads, Site site, double factor) {
    Stream<Runner> others =
        Stream.of(
            new Runner(
                "cosid",
                Role.PEER,
                (uri, open) -> nCopies(threads, drawing(cosid(uri, open, 100)))),
            new Runner(
                "cosid-step",
                Role.PEER,
                (uri, open) -> nCopies(threads, drawing(cosid(uri, open, 1_000_000)))),
            new Runner(
                "atomic-long",
                Role.LIMIT,
                (uri, open) -> nCopies(threads, drawing(new AtomicLong(1)))));
    List<Runner> runners = Stream.concat(batons(threads, IdWorkloads::counter), others).toList();
    return new Contest(
        name, description, site, false, runners, List.of(Target.timesBestPeer(factor)));
  }

  static IdGenerator counter(Baton baton) {
    return baton.counter("orders", () -> 0);
  }

  private static Workload atCeiling(String name, Function<Baton, IdGenerator> generator) {
    String description = "one thread, against the ceiling of 4,096 a millisecond";
    Target target = Target.atLeast("95% of the ceiling", 0.95 * 4_096_000);
    return new Contest(name, description, batons(1, generator).toList(), List.of(target));
  }

  private static Stream<Runner> batons(int threads, Function<Baton, IdGenerator> generator) {
    return Runner.batons(
        adapter ->
            (uri, open) ->
                nCopies(
                    threads, drawing(generator.apply(open.add(adapter.connect(uri.toString()))))));
  }

  static SegmentChainId cosid(URI uri, Resources open, long step) {
    var redis = new StringRedisTemplate(Springs.connect(uri, open));
    return open.add(
        new SegmentChainId(
            new SpringRedisIdSegmentDistributor("bench", "by" + step, 0, step, redis)));
  }

  // Each library has a loop of its own, so that the compiler inlines its call as in a real program.

  private static Operation drawing(IdGenerator generator) {
    return tally -> {
      int positive = 0;
      for (int i = 0; i < IDS_PER_STEP; i++) {
        positive += generator.nextId() > 0 ? 1 : 0;
      }
      tally.count(positive);
    };
  }

  private static Operation drawing(SegmentChainId generator) {
    return tally -> {
      int positive = 0;
      for (int i = 0; i < IDS_PER_STEP; i++) {
        positive += generator.generate() > 0 ? 1 : 0;
      }
      tally.count(positive);
    };
  }

  private static Operation drawing(AtomicLong generator) {
    return tally -> {
      int positive = 0;
      for (int i = 0; i < IDS_PER_STEP; i++) {
        positive += generator.getAndIncrement() > 0 ? 1 : 0;
      }
      tally.count(positive);
    };
  }
}
