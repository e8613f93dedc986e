package dev.baton.bench.lock;

import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Site;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Workload;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What many clients cost Redis: idle, waiting, and passing one lock around. All are in this JVM.
 */
record Fleet(String name, Site site) implements Workload {
  private static final int CLIENTS = 200;

  /** Two heartbeats of each client. */
  private static final Duration PHASE = Duration.ofMillis(6_667);

  @Override
  public String description() {
    return CLIENTS + " clients on " + (site == Site.CLUSTER ? "a Cluster" : "one server");
  }

  @Override
  public List<String> contenders() {
    return List.of(Adapter.JEDIS.label);
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    Table table =
        new Table(
            "Clients are",
            "Holds/s",
            "Scripts/s",
            "Messages/s",
            "Redis CPU",
            "Each script",
            "Clients' CPU",
            "Connections");
    try (Resources open = new Resources()) {
      String uri = site.open(rig, open).toString();
      List<RedisServer> primaries =
          site == Site.CLUSTER ? rig.cluster().primaries() : List.of(rig.server());
      List<DistributedLock> locks =
          Stream.generate(() -> open.add(Adapter.JEDIS.connect(uri)).lock("sku:42"))
              .limit(CLIENTS)
              .toList();
      LongAdder holds = new LongAdder();
      table.row(measure("idle", primaries, holds));

      Lease gate = locks.get(0).acquire(ScaleCheck.PATIENCE);
      AtomicBoolean running = new AtomicBoolean(true);
      ExecutorService threads = Executors.newCachedThreadPool();
      open.onClose(threads::shutdownNow);
      List<Future<?>> callers = new ArrayList<>();
      for (DistributedLock lock : locks) {
        callers.add(
            threads.submit(
                () -> {
                  while (running.get()) {
                    lock.run(ScaleCheck.PATIENCE, lease -> holds.increment());
                  }
                  return true;
                }));
      }
      table.row(measure("waiting for one lock", primaries, holds));
      gate.close();
      table.row(measure("passing it around", primaries, holds));
      running.set(false);
      for (Future<?> caller : callers) {
        caller.get();
      }
    }
    return table;
  }

  private static String[] measure(String phase, List<RedisServer> primaries, LongAdder holds)
      throws InterruptedException {
    Thread.sleep(500);
    primaries.forEach(node -> node.command("CONFIG", "RESETSTAT"));
    holds.reset();
    double cpuBefore = primaries.stream().mapToDouble(Rig::cpuSeconds).sum();
    long ownBefore = Rig.ownCpuNanos();
    Thread.sleep(PHASE.toMillis());
    double seconds = PHASE.toMillis() / 1e3;
    double cpu = primaries.stream().mapToDouble(Rig::cpuSeconds).sum() - cpuBefore;
    double scripts = calls(primaries, "evalsha");
    return new String[] {
      phase,
      Table.count((double) holds.sum() / seconds),
      Table.count(scripts / seconds),
      Table.count(calls(primaries, "publish") / seconds),
      String.format(Locale.ROOT, "%.1f%%", 100 * cpu / seconds),
      Table.time(cpu * 1e9 / scripts),
      Table.percent((double) (Rig.ownCpuNanos() - ownBefore) / (double) PHASE.toNanos()),
      Table.count(
          primaries.stream()
              .mapToDouble(node -> Double.parseDouble(node.info("connected_clients")))
              .sum())
    };
  }

  private static double calls(List<RedisServer> primaries, String command) {
    Pattern count = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)");
    return primaries.stream()
        .flatMap(node -> count.matcher(node.command("INFO", "commandstats")).results())
        .mapToDouble(found -> Double.parseDouble(found.group(1)))
        .sum();
  }
}
