package dev.baton.bench.lock;

import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.lock.Load.Work;
import dev.baton.bench.lock.LockClient.Caller;
import dev.baton.bench.lock.LockClient.Mutex;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/** A contender's clients and threads under one load. */
final class LockEntrant implements Entrant {
  private static final int NAMES_PER_THREAD = 100;

  private final Contender contender;
  private final Work work;
  private final Rig rig;
  private final String soldKey;
  private final List<Operation> threads = new ArrayList<>();

  LockEntrant(Contender contender, Load load, Rig rig, URI uri, Resources open) {
    this.contender = contender;
    this.work = load.work();
    this.rig = rig;
    URI stock = Rig.isCluster(uri) ? URI.create(rig.server().uri()) : uri;
    this.soldKey = contender.name() + ":sold";
    for (int c = 0; c < load.clients(); c++) {
      LockClient client = contender.library().connect(uri, open);
      for (int t = 0; t < load.threadsPerClient(); t++) {
        Runnable inside = work == Work.SELL ? sale(open.add(new Jedis(stock))) : () -> {};
        threads.add(operation(mutexes(client.newCaller(), threads.size()), inside));
      }
    }
  }

  private List<Mutex> mutexes(Caller caller, int thread) {
    return work == Work.SPREAD
        ? IntStream.range(0, NAMES_PER_THREAD)
            .mapToObj(i -> caller.mutex("order:" + thread + ":" + i))
            .toList()
        : List.of(caller.mutex("sku:42"));
  }

  /** Every contender sells on a plain connection per thread, so only the locks differ. */
  private Runnable sale(Jedis redis) {
    return () -> redis.set(soldKey, Long.toString(Long.parseLong(redis.get(soldKey)) + 1));
  }

  private static Operation operation(List<Mutex> mutexes, Runnable inside) {
    int[] next = {0};
    return tally -> {
      next[0] = (next[0] + 1) % mutexes.size();
      long startNanos = System.nanoTime();
      Runnable release = mutexes.get(next[0]).acquire();
      try {
        tally.waitedSince(startNanos);
        inside.run();
      } finally {
        release.run();
      }
      tally.count(1);
    };
  }

  @Override
  public String name() {
    return contender.name();
  }

  @Override
  public Role role() {
    return contender.role();
  }

  @Override
  public List<Operation> prepare() {
    rig.redis().set(soldKey, "0");
    return threads;
  }

  @Override
  public void finish(long operations) {
    long recorded = Long.parseLong(rig.redis().getDel(soldKey));
    if (work == Work.SELL && recorded != operations) {
      throw new IllegalStateException(
          name() + " lost updates: " + operations + " sales were made, " + recorded + " recorded");
    }
  }
}
