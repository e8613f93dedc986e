package dev.baton.bench.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Entrant.Operation;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Race;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Standings;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** The sale from separate JVMs. Each is told to start, to count and to stop, by lines. */
final class ManyProcesses implements Workload {
  private static final int PROCESSES = 8;
  private static final int THREADS = 8;
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final List<Contender> FIELD = Contender.named("baton.*|redisson-spin|spring-spin");

  @Override
  public String name() {
    return "processes";
  }

  @Override
  public String description() {
    return "sale from 8 JVMs x 8 threads, all on the quick compiler alone";
  }

  @Override
  public List<String> contenders() {
    return FIELD.stream().map(Contender::name).toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    try (Resources open = new Resources()) {
      List<Entrant> entrants = new ArrayList<>();
      for (Contender contender :
          FIELD.stream().filter(each -> plan.includes(each.name())).toList()) {
        List<ChildJvm> sellers =
            Stream.generate(
                    () ->
                        open.add(
                            ChildJvm.start(
                                ManyProcesses.class, contender.name(), rig.server().uri())))
                .limit(PROCESSES)
                .toList();
        Sellers entrant =
            new Sellers(
                contender.name(), contender.role(), sellers, new Stock(rig, contender.name()));
        entrant.tellAll("count");
        // This JVM's compiler says nothing of theirs, so they get the whole warm-up.
        entrant.prepare();
        Thread.sleep(plan.longestWarmUp().toMillis());
        entrant.finish(0);
        entrants.add(entrant);
      }
      return new Standings(Race.run(rig, plan, entrants)).table(List.of(Target.timesBestPeer(1)));
    }
  }

  private record Sellers(String name, Role role, List<ChildJvm> sellers, Stock stock)
      implements Entrant {
    /** Returns the sum of their sales since they were started. */
    long tellAll(String order) throws InterruptedException {
      sellers.forEach(seller -> seller.send(order));
      long sales = 0;
      for (ChildJvm seller : sellers) {
        sales += Long.parseLong(seller.readLine(PATIENCE));
      }
      return sales;
    }

    @Override
    public List<Operation> prepare() throws InterruptedException {
      stock.reset();
      tellAll("start");
      long[] counted = {-1};
      return List.of(
          tally -> {
            long before = counted[0] < 0 ? tellAll("count") : counted[0];
            Thread.sleep(20);
            counted[0] = tellAll("count");
            tally.count(counted[0] - before);
          });
    }

    @Override
    public void finish(long operations) throws InterruptedException {
      stock.expect(tellAll("stop"));
    }
  }

  public static void main(String[] arguments) throws Exception {
    URI uri = URI.create(arguments[1]);
    Resources open = new Resources();
    LockClient client = Contender.named(arguments[0]).get(0).library().connect(uri, open);
    LockClient.Mutex mutex = client.newCaller().mutex("sku:42");
    List<Runnable> sales =
        Stream.generate(() -> Stock.sale(uri, arguments[0], open)).limit(THREADS).toList();
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    AtomicBoolean running = new AtomicBoolean();
    LongAdder sold = new LongAdder();
    List<Future<?>> threads = new ArrayList<>();
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String order; (order = orders.readLine()) != null; System.out.println(sold.sum())) {
      if (order.equals("start")) {
        sold.reset();
        running.set(true);
        for (Runnable sale : sales) {
          threads.add(pool.submit(() -> sell(mutex, sale, running, sold)));
        }
      } else if (order.equals("stop")) {
        running.set(false);
        for (Future<?> thread : threads) {
          thread.get();
        }
      }
    }
    System.exit(0);
  }

  private static boolean sell(
      LockClient.Mutex mutex, Runnable sale, AtomicBoolean running, LongAdder sold)
      throws Exception {
    while (running.get()) {
      LockClient.Release release = mutex.acquire();
      sale.run();
      release.run();
      sold.increment();
    }
    return true;
  }
}
