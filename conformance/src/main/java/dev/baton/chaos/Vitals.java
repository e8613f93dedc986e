package dev.baton.chaos;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.baton.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Samples what a leak would raise, in each worker and in Redis. */
final class Vitals {
  static final String SAMPLES = "samples";

  enum Gauge {
    HEAP("heap of a worker after a collection, kB", 256),
    THREADS("threads of a worker", 4),
    FILES("sockets and files of a worker", 4),
    CONNECTIONS("connections to Redis", 4),
    TABLES("Redis memory for locks and IDs, kB", 4),
    REDIS("Redis memory in all, kB", 1024);

    final String label;

    /** How far it wanders with no leak. */
    final long noise;

    Gauge(String label, long noise) {
      this.label = label;
      this.noise = noise;
    }
  }

  private Vitals() {}

  static void watch(Worker worker) {
    worker.repeat(
        1,
        random -> {
          TimeUnit.SECONDS.sleep(5);
          sampleThisJvm(worker.journal());
        });
  }

  private static void sampleThisJvm(Journal journal) {
    ManagementFactory.getMemoryMXBean().gc();
    // As the collection left it: what threads have reserved since would hide a small leak.
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .mapToLong(
                pool -> pool.getCollectionUsage() == null ? 0 : pool.getCollectionUsage().getUsed())
            .sum();
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    note(journal, Gauge.HEAP, heap / 1000);
    note(journal, Gauge.THREADS, ManagementFactory.getThreadMXBean().getThreadCount());
    note(journal, Gauge.FILES, system.getOpenFileDescriptorCount());
  }

  static void sample(List<RedisServer> primaries, Journal journal) {
    long connections = 0;
    long tables = 0;
    long all = 0;
    for (RedisServer server : primaries) {
      connections += Long.parseLong(server.info("connected_clients"));
      all += Long.parseLong(server.info("used_memory"));
      for (String table : server.list("KEYS", "*:locks")) {
        tables += Long.parseLong(server.command("MEMORY", "USAGE", table, "SAMPLES", "0"));
      }
    }
    note(journal, Gauge.CONNECTIONS, connections);
    note(journal, Gauge.TABLES, tables / 1000);
    note(journal, Gauge.REDIS, all / 1000);
  }

  private static void note(Journal journal, Gauge gauge, long value) {
    journal.add(SAMPLES, gauge.name(), System.nanoTime(), value);
  }
}
