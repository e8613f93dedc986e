package dev.baton.bench.lock;

import static dev.baton.bench.harness.Target.verdict;

import dev.baton.Baton;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Table;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.stream.Stream;

/** Whether very many holds survive, and what each weighs, its name and its handle included. */
final class HeldLocks extends ScaleCheck {
  private static final int LOCKS = 100_000;
  private static final Duration HOLD = Duration.ofSeconds(12);

  @Override
  public String name() {
    return "held";
  }

  @Override
  public String description() {
    return "100,000 locks held for 12 s, which is longer than a lease";
  }

  @Override
  String[] headings() {
    return new String[] {"Contender", "Lost", "Redis bytes each", "Heap bytes each", "Target"};
  }

  @Override
  String[] measure(Adapter adapter, Rig rig, Plan plan) throws InterruptedException {
    try (Baton baton = adapter.connect(rig.server().uri())) {
      Lease[] leases = new Lease[LOCKS];
      long heapBefore = rig.liveHeapBytes();
      long redisBefore = tableBytes(rig);
      inWaves(
          LOCKS,
          i ->
              baton.lock("order:" + i).acquireAsync(PATIENCE).thenAccept(held -> leases[i] = held));
      Thread.sleep(HOLD.toMillis());

      double heap = (double) (rig.liveHeapBytes() - heapBefore) / LOCKS;
      double redis = (double) (tableBytes(rig) - redisBefore) / LOCKS;
      long kept = Math.min(lockEntries(rig), Stream.of(leases).filter(Lease::isHeld).count());
      // A lost lease fails to close, but is reported in the table.
      inWaves(LOCKS, i -> leases[i].closeAsync().exceptionally(lost -> null));
      return new String[] {
        adapter.label,
        Table.count((double) (LOCKS - kept)),
        Table.count(redis),
        Table.count(heap),
        String.join(
            "; ",
            verdict("none lost", kept == LOCKS),
            verdict("300 in Redis", redis <= 300),
            verdict("500 in the heap", heap <= 500))
      };
    }
  }
}
