package dev.baton.bench.id;

import com.sun.management.ThreadMXBean;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Site;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Workload;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * Times every single ID, to show what block boundaries cost. The times include reading the clock.
 */
final class CounterPauses implements Workload {
  private static final int IDS = 30_000_000;

  @Override
  public String name() {
    return "counter-tail";
  }

  @Override
  public String description() {
    return "the time and the allocation of each of 30 million IDs, on one thread";
  }

  @Override
  public List<String> contenders() {
    return Stream.concat(Adapter.labels().stream(), Stream.of("cosid")).toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    Table table = new Table("Contender", "p50", "p99.99", "Max", "Bytes allocated for each");
    try (Resources open = new Resources()) {
      URI uri = Site.NEAR.open(rig, open);
      for (Adapter adapter : Adapter.values()) {
        if (plan.includes(adapter.label)) {
          table.row(
              measure(
                  adapter.label,
                  IdWorkloads.counter(open.add(adapter.connect(uri.toString())))::nextId));
        }
      }
      if (plan.includes("cosid")) {
        table.row(measure("cosid", IdWorkloads.cosid(uri, open, 100)::generate));
      }
    }
    return table;
  }

  private static String[] measure(String name, LongSupplier generator) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Histogram nanos = new Histogram(60_000_000_000L, 2);
    draw(generator, nanos);
    nanos.reset();
    long before = threads.getCurrentThreadAllocatedBytes();
    draw(generator, nanos);
    double bytes = (double) (threads.getCurrentThreadAllocatedBytes() - before) / IDS;
    return new String[] {
      name,
      nanos.getValueAtPercentile(50) + " ns",
      nanos.getValueAtPercentile(99.99) + " ns",
      Table.time((double) nanos.getMaxValue()),
      String.format(Locale.ROOT, "%.4f", bytes)
    };
  }

  private static void draw(LongSupplier generator, Histogram nanos) {
    long previous = 0;
    for (int i = 0; i < IDS; i++) {
      long start = System.nanoTime();
      long id = generator.getAsLong();
      nanos.recordValue(System.nanoTime() - start);
      if (id <= previous) {
        throw new IllegalStateException(id + " came after " + previous);
      }
      previous = id;
    }
  }
}
