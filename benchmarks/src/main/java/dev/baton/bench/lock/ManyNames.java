package dev.baton.bench.lock;

import static dev.baton.bench.harness.Target.verdict;

import dev.baton.Baton;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Table;
import dev.baton.lock.Lease;

/** What stays behind once very many names have each been locked and freed. */
final class ManyNames extends ScaleCheck {
  private static final int NAMES = 1_000_000;
  private static final int WARM_UP_NAMES = 20_000;

  @Override
  public String name() {
    return "names";
  }

  @Override
  public String description() {
    return "what is left after a million names, with the client still open";
  }

  @Override
  String[] headings() {
    return new String[] {"Contender", "Entries", "Keys", "Redis bytes", "Heap bytes", "Target"};
  }

  @Override
  String[] measure(Adapter adapter, Rig rig, Plan plan) {
    try (Baton baton = adapter.connect(rig.server().uri())) {
      // Buffers and threads that any use creates are not left by the names.
      use(baton, "warm-up:", WARM_UP_NAMES);
      long heapBefore = rig.liveHeapBytes();
      long redisBefore = tableBytes(rig);
      long keysBefore = rig.redis().dbSize();
      use(baton, "order:", NAMES);

      long heap = rig.liveHeapBytes() - heapBefore;
      long redis = tableBytes(rig) - redisBefore;
      long keys = rig.redis().dbSize() - keysBefore;
      long entries = lockEntries(rig);
      return new String[] {
        adapter.label,
        Table.count((double) entries),
        Table.count((double) keys),
        Table.count((double) redis),
        Table.count((double) heap),
        verdict("nothing in Redis", entries == 0 && keys <= 0 && redis < NAMES)
            + "; "
            + verdict("under a byte a name in the heap", heap < NAMES)
      };
    }
  }

  private static void use(Baton baton, String prefix, int names) {
    inWaves(
        names, i -> baton.lock(prefix + i).acquireAsync(PATIENCE).thenCompose(Lease::closeAsync));
  }
}
