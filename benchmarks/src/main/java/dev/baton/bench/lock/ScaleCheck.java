package dev.baton.bench.lock;

import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A workload for Baton alone, with a row for each adapter. */
abstract class ScaleCheck implements Workload {
  static final Duration PATIENCE = Duration.ofMinutes(5);

  private static final String LOCK_TABLE = "baton:{0}:locks";
  private static final int IN_FLIGHT = 1000;

  abstract String[] headings();

  abstract String[] measure(Adapter adapter, Rig rig, Plan plan) throws Exception;

  @Override
  public final List<String> contenders() {
    return Adapter.labels();
  }

  @Override
  public final Table run(Rig rig, Plan plan) throws Exception {
    Table table = new Table(headings());
    for (Adapter adapter : Adapter.values()) {
      if (plan.includes(adapter.label)) {
        table.row(measure(adapter, rig, plan));
      }
    }
    return table;
  }

  /** Runs {@code step} for each index below {@code count}, a bounded number at a time. */
  static void inWaves(int count, IntFunction<CompletableFuture<?>> step) {
    for (int from = 0; from < count; from += IN_FLIGHT) {
      CompletableFuture.allOf(
              IntStream.range(from, Math.min(count, from + IN_FLIGHT))
                  .mapToObj(step)
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    }
  }

  /** The fields of the lock table that stand for holders and waiters. */
  static long lockEntries(Rig rig) {
    return rig.redis().hkeys(LOCK_TABLE).stream()
        .filter(field -> field.startsWith("x") || field.startsWith("w"))
        .count();
  }

  static long tableBytes(Rig rig) {
    return rig.redis().memoryUsage(LOCK_TABLE, 0);
  }
}
