package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.Backlog;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Call;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.table.Hold.State;
import dev.baton.redis.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Three clients, one table and a network that loses, repeats, delays and reorders, on a clock that
 * only this class moves. A seed decides every step.
 */
final class Simulation implements Hold.Listener {
  private static final Timing TIMING = new Timing(MILLISECONDS.toNanos(1000));
  private static final List<String> NAMES = List.of("a", "b");

  private record Caller(Table table, Hold hold) {}

  private final SteppedRedis redis;
  private final Random random;
  private final Map<String, Table> tablesByInbox = new HashMap<>();
  private final List<Table> tables = new ArrayList<>();
  private final List<Caller> callers = new ArrayList<>();
  private final List<Call> everSent = new ArrayList<>();

  /** Requests, replies, messages and callbacks that are on their way. */
  private final List<Runnable> underWay = new ArrayList<>();

  private final Set<Hold> seenHeld = new HashSet<>();
  private final Map<String, Long> highestToken = new HashMap<>();
  private boolean faulty = true;
  private long now;

  Simulation(SteppedRedis redis, long seed, boolean skipRecovery) {
    this.redis = redis;
    this.random = new Random(seed);
    redis.flush();
    redis.takeSnapshot();
    for (String name : List.of("one", "two", "three")) {
      Terms terms = new Terms("test", new Who(name, "", "", 0), name, TIMING, skipRecovery);
      Table table = new Table(terms, 0, 1, false, new Backlog(), () -> now, effort -> {});
      tables.add(table);
      tablesByInbox.put(terms.channel(0), table);
    }
  }

  /** Returns how many holds were granted. */
  int run(int steps) {
    runWithoutFaults(TIMING.leaseNanos() * 3 / 2, () -> {});
    for (int i = 0; i < steps; i++) {
      step();
      check();
    }
    runWithoutFaults(TIMING.leaseNanos() * 3, () -> callers.forEach(this::release));
    assertThat(callers)
        .as("every caller is served once the faults end")
        .noneMatch(caller -> Set.of(State.WAITING, State.CLOSING).contains(caller.hold.state()));
    assertThat(redis.entries()).as("entries left in Redis").isEmpty();
    assertThat(tables).as("places left in the clients").allMatch(Table::isEmpty);
    return seenHeld.size();
  }

  private void step() {
    int dice = random.nextInt(200);
    if (dice < 30) {
      ask(pick(tables));
    } else if (dice < 52 && !callers.isEmpty()) {
      release(pick(callers));
    } else if (dice < 58 && !callers.isEmpty()) {
      giveUp(pick(callers));
    } else if (dice < 105) {
      send(pick(tables));
    } else if (dice < 180 && !underWay.isEmpty()) {
      underWay.remove(random.nextBoolean() ? 0 : random.nextInt(underWay.size())).run();
    } else if (dice < 185) {
      execute(pick(everSent));
    } else if (dice < 196) {
      pass(MILLISECONDS.toNanos(random.nextInt(10) == 0 ? 600 : random.nextInt(60)));
    } else if (dice < 198) {
      redis.takeSnapshot();
    } else if (random.nextInt(3) == 0) {
      (random.nextBoolean() ? (Runnable) redis::flush : (Runnable) redis::restartFromSnapshot)
          .run();
    }
  }

  private void ask(Table table) {
    long maxHoldNanos = random.nextInt(6) == 0 ? MILLISECONDS.toNanos(50) : 0;
    Hold hold = new Hold(Demand.exclusive(pick(NAMES), random.nextInt(3) == 0, maxHoldNanos), this);
    callers.add(new Caller(table, hold));
    table.ask(hold, random.nextInt(5) == 0, Effort.POST);
  }

  private void release(Caller caller) {
    check();
    caller.table.release(caller.hold, Effort.POST);
  }

  private void giveUp(Caller caller) {
    if (random.nextBoolean()) {
      caller.table.askLast(caller.hold);
    } else {
      caller.table.refuse(caller.hold, new Refusal.Withdrawn());
    }
  }

  private void send(Table table) {
    Call call = table.exchange.next();
    if (call == null) {
      return;
    }
    everSent.add(call);
    underWay.add(
        () -> {
          byte[] reply = isLost() ? null : execute(call);
          underWay.add(
              reply == null || isLost()
                  ? call::unanswered
                  : () -> call.answered(reply, Address.UNDISCLOSED));
        });
  }

  private byte[] execute(Call call) {
    now += 10_000;
    return redis.run(
        call,
        now,
        (inbox, message) -> {
          if (random.nextInt(3) > 0) {
            underWay.add(() -> tablesByInbox.get(inbox).published(message));
          }
        });
  }

  private boolean isLost() {
    return faulty && random.nextInt(8) == 0;
  }

  private void pass(long nanos) {
    now += nanos;
    tables.stream().filter(table -> !isLost()).forEach(table -> table.tick(true, false));
  }

  private void runWithoutFaults(long nanos, Runnable callersAct) {
    faulty = false;
    for (long end = now + nanos; now < end; pass(TIMING.heartbeatNanos() * 3 / 4)) {
      do {
        callersAct.run();
        tables.forEach(this::send);
      } while (deliverAll());
    }
    faulty = true;
  }

  private boolean deliverAll() {
    boolean any = !underWay.isEmpty();
    while (!underWay.isEmpty()) {
      underWay.remove(0).run();
      check();
    }
    return any;
  }

  private void check() {
    Set<String> held = new HashSet<>();
    for (Caller caller : callers) {
      Hold hold = caller.hold;
      String name = hold.demand.name;
      if (!caller.table.isHeld(hold)) {
        continue;
      }
      if (!held.add(name)) {
        throw new AssertionError("two holders of " + name);
      }
      if (seenHeld.add(hold)) {
        assertThat(hold.token()).as("token").isGreaterThan(highestToken.getOrDefault(name, 0L));
        highestToken.put(name, hold.token());
      }
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Override
  public void wake() {}

  @Override
  public void lost(Runnable told) {
    underWay.add(told);
  }
}
