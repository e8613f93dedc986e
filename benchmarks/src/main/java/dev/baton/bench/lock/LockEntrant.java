package dev.baton.bench.lock;

import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Entrant.Operation;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.lock.Load.Work;
import dev.baton.bench.lock.LockClient.Caller;
import dev.baton.bench.lock.LockClient.Mutex;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A contender's clients and threads under one load. */
final class LockEntrant implements Entrant {
  private final Contender contender;
  private final Load load;
  private final Stock stock;
  private final List<Operation> threads = new ArrayList<>();

  LockEntrant(Contender contender, Load load, Rig rig, URI uri, Resources open) throws Exception {
    this.contender = contender;
    this.load = load;
    this.stock = new Stock(rig, contender.name());
    URI stockUri = Rig.isCluster(uri) ? URI.create(rig.server().uri()) : uri;
    for (int c = 0; c < load.clients(); c++) {
      LockClient client = contender.library().connect(uri, open);
      for (int t = 0; t < load.threadsPerClient(); t++) {
        Runnable inside =
            switch (load.work()) {
              case SELL -> Stock.sale(stockUri, contender.name(), open);
              case DWELL -> LockEntrant::dwell;
              default -> () -> {};
            };
        Caller caller = client.newCaller();
        threads.add(
            operation(load.names(threads.size()).stream().map(caller::mutex).toList(), inside));
      }
    }
  }

  private static void dwell() {
    for (long end = System.nanoTime() + 1_000_000, left; (left = end - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left);
    }
  }

  private static Operation operation(List<Mutex> mutexes, Runnable inside) {
    int[] next = {0};
    return tally -> {
      next[0] = (next[0] + 1) % mutexes.size();
      mutexes.get(next[0]).time(inside, tally);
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
  public boolean virtual() {
    return load.virtual();
  }

  @Override
  public List<Operation> prepare() {
    stock.reset();
    return threads;
  }

  @Override
  public void finish(long operations) {
    stock.expect(load.work() == Work.SELL ? operations : 0);
  }
}
