package dev.baton.bench.lock;

import static dev.baton.bench.harness.Target.verdict;
import static java.util.Objects.requireNonNull;

import dev.baton.Baton;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Race;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Score;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Tally;
import dev.baton.lock.Lease;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** Whether a hand-off costs more, in time or in Redis's CPU, when many more are waiting. */
final class LongQueue extends ScaleCheck {
  @Override
  public String name() {
    return "queue";
  }

  @Override
  public String description() {
    return "a hand-off on one fair lock, with 100 and with 10,000 async waiters from 2 clients";
  }

  @Override
  String[] headings() {
    return new String[] {
      "Contender",
      "Time, 100",
      "Time, 10,000",
      "Ratio",
      "Redis CPU, 100",
      "Redis CPU, 10,000",
      "Ratio",
      "Target"
    };
  }

  @Override
  String[] measure(Adapter adapter, Rig rig, Plan plan) throws Exception {
    try (Baton first = adapter.connect(rig.server().uri());
        Baton second = adapter.connect(rig.server().uri())) {
      List<Baton> clients = List.of(first, second);
      List<Race.Result> results =
          Race.run(rig, plan, List.of(new Line(clients, 100), new Line(clients, 10_000)));
      Score few = results.get(0).score();
      Score many = results.get(1).score();
      double time = few.perSecond() / many.perSecond();
      double cpu = many.redisCpuNanos() / few.redisCpuNanos();
      return new String[] {
        adapter.label,
        Table.time(1e9 / few.perSecond()),
        Table.time(1e9 / many.perSecond()),
        Table.ratio(time),
        Table.time(few.redisCpuNanos()),
        Table.time(many.redisCpuNanos()),
        Table.ratio(cpu),
        verdict("at most 2x", time <= 2 && cpu <= 2)
      };
    }
  }

  /** A queue of constant length: a new waiter joins for each one that is served. */
  private static final class Line implements Entrant {
    private static final String LOCK = "ticket";

    private final List<Baton> clients;
    private final int length;
    private final Map<Integer, CompletableFuture<Lease>> waiting = new HashMap<>();
    private final BlockingQueue<Integer> answered = new LinkedBlockingQueue<>();
    private int joined;

    Line(List<Baton> clients, int length) {
      this.clients = clients;
      this.length = length;
    }

    @Override
    public String name() {
      return length + " waiters";
    }

    @Override
    public Role role() {
      return Role.BATON;
    }

    @Override
    public List<Operation> prepare() throws InterruptedException {
      while (waiting.size() <= length) {
        join();
        // Left alone, each client would send a long run of waiters, and they would not alternate.
        if (joined % 100 == 0) {
          awaitRequestsSent();
        }
      }
      awaitRequestsSent();
      return List.of(this::handOff);
    }

    private void handOff(Tally tally) throws InterruptedException {
      nextHolder().close();
      join();
      tally.count(1);
    }

    private Lease nextHolder() throws InterruptedException {
      return requireNonNull(waiting.remove(answered.take())).join();
    }

    private void join() {
      int ticket = joined++;
      CompletableFuture<Lease> waiter =
          clients.get(ticket % clients.size()).fairLock(LOCK).acquireAsync(PATIENCE);
      waiting.put(ticket, waiter);
      var unused =
          waiter.whenComplete(
              (lease, failure) -> {
                if (!waiter.isCancelled()) {
                  answered.add(ticket);
                }
              });
    }

    /** Empties the queue, so that the other length is measured without it. */
    @Override
    public void finish(long operations) throws InterruptedException {
      Lease holder = nextHolder();
      waiting.values().forEach(waiter -> waiter.cancel(false));
      waiting.clear();
      awaitRequestsSent();
      holder.close();
    }

    /** A client sends in order, so an answer about another lock comes after all it asked before. */
    private void awaitRequestsSent() throws InterruptedException {
      for (Baton client : clients) {
        client.lock("marker").acquire(PATIENCE).close();
      }
    }
  }
}
