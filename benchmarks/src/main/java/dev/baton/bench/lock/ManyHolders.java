package dev.baton.bench.lock;

import static dev.baton.bench.harness.Target.verdict;

import dev.baton.Baton;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Table;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import redis.clients.jedis.resps.Slowlog;

/** Whether thousands of holders of one name hold up a writer, or Redis itself. */
final class ManyHolders extends ScaleCheck {
  private static final int PERMITS = 10_000;
  private static final int WAITERS = 2_000;
  private static final int READERS = 4_000;

  @Override
  public String name() {
    return "holders";
  }

  @Override
  public String description() {
    return "10,000 permits with 2,000 waiters; a writer behind 4,000 readers, and behind 40,000";
  }

  @Override
  String[] headings() {
    return new String[] {
      "Contender", "Writer behind 4,000, ms", "Behind 40,000, ms", "Slowest script, ms", "Target"
    };
  }

  @Override
  String[] measure(Adapter adapter, Rig rig, Plan plan) throws InterruptedException {
    try (Baton one = adapter.connect(rig.server().uri());
        Baton other = adapter.connect(rig.server().uri())) {
      writerMillis(one, other, READERS); // Warms up.
      rig.redis().configSet("slowlog-log-slower-than", "1000");
      rig.redis().configSet("slowlog-max-len", "100000");
      rig.redis().slowlogReset();

      List<CompletableFuture<Lease>> held = ask(one.semaphore("exports", PERMITS), PERMITS);
      held.forEach(CompletableFuture::join);
      List<CompletableFuture<Lease>> waiting = ask(other.semaphore("exports", PERMITS), WAITERS);
      closeAll(held).join();
      closeAll(waiting).join();
      double usual = writerMillis(one, other, READERS);
      double tenfold = writerMillis(one, other, 10 * READERS);

      long slowestMicros =
          rig.redis().slowlogGet(100_000).stream()
              .mapToLong(Slowlog::getExecutionTime)
              .max()
              .orElse(0);
      rig.redis().configSet("slowlog-log-slower-than", "10000");
      return new String[] {
        adapter.label,
        Table.count(usual),
        Table.count(tenfold),
        Table.count((double) slowestMicros / 1000),
        verdict("1 s", usual <= 1000) + "; " + verdict("10 ms", slowestMicros <= 10_000)
      };
    }
  }

  /** The readers queue behind one writer, enter together, and leave while another waits. */
  private static double writerMillis(Baton reading, Baton writing, int readers)
      throws InterruptedException {
    DistributedLock write = writing.readWriteLock("prices").write();
    Lease first = write.acquire(PATIENCE);
    DistributedLock read = reading.readWriteLock("prices").read();
    List<CompletableFuture<Lease>> held = ask(read, readers);
    var unused = read.tryAcquire(); // Its answer comes after theirs.
    first.close();
    held.forEach(CompletableFuture::join);

    CompletableFuture<Lease> writer = write.acquireAsync(PATIENCE);
    long startNanos = System.nanoTime();
    CompletableFuture<Void> left = closeAll(held);
    Lease entered = writer.join();
    double millis = (double) (System.nanoTime() - startNanos) / 1e6;
    entered.close();
    left.join();
    return millis;
  }

  private static List<CompletableFuture<Lease>> ask(DistributedLock lock, int times) {
    return Stream.generate(() -> lock.acquireAsync(PATIENCE)).limit(times).toList();
  }

  private static CompletableFuture<Void> closeAll(List<CompletableFuture<Lease>> requests) {
    return CompletableFuture.allOf(
        requests.stream()
            .map(request -> request.thenCompose(Lease::closeAsync))
            .toArray(CompletableFuture<?>[]::new));
  }
}
