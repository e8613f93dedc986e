package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.connection.ScriptCall;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.state.Hold;
import dev.baton.engine.state.Hold.State;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.LockSpec.Kind;
import dev.baton.engine.store.Refusal;
import dev.baton.engine.table.SteppedRedis.Server;
import dev.baton.engine.topology.Heartbeat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/**
 * A few clients, two shards and every kind of lock, on a clock that only this class moves. The
 * network loses, repeats, delays and reorders. Clients join, leave, freeze, die and run out of
 * heap. Servers restart, fail over with the old primary alive, and have clocks that step or stand
 * still. A seed decides every step.
 */
public final class Simulation {
  private static final Timing TIMING = new Timing(MILLISECONDS.toNanos(1000));
  private static final long LEASE = TIMING.leaseNanos();

  private enum WallClock {
    TRUE,
    /** Every shard then gives out the same stamps and identities. */
    STOPPED,
    STEPPING
  }

  /** One process. */
  private final class Client {
    final ClientConfig config;
    final List<SteppedClient> tables = new ArrayList<>();
    Server server = primary;
    long frozenUntil;
    boolean closed;

    Client() {
      String name = "client" + ++started;
      config =
          new ClientConfig(
              SteppedRedis.NAMESPACE,
              new ClientIdentity(name, "", "", 0),
              "%032x".formatted(started),
              TIMING,
              skipRecovery);
      for (int shard = 0; shard < SteppedRedis.SHARDS; shard++) {
        tables.add(new SteppedClient(config, shard, SteppedRedis.SHARDS, () -> now));
      }
    }

    /** Runs Baton's code, unless the process is frozen or dead. Returns whether that went well. */
    boolean run(Runnable code) {
      if (now < frozenUntil || !clients.contains(this)) {
        return false;
      }
      heapMayFill = faulty && hasErrors;
      try {
        code.run();
        return true;
      } catch (OutOfMemoryError e) {
        return false;
      } finally {
        heapMayFill = false;
      }
    }

    void receive(Runnable code) {
      underWay.add(() -> runOrHold(code));
    }

    private void runOrHold(Runnable code) {
      if (now < frozenUntil) {
        held.add(() -> runOrHold(code));
      } else {
        run(code);
      }
    }
  }

  /** One call of one thread. */
  final class Caller implements Hold.Listener {
    final Client client;
    final SteppedClient table;
    final Hold hold;
    boolean woken;
    boolean told;
    boolean gone;

    private Caller(Client client) {
      this.client = client;
      int shard = random.nextInt(SteppedRedis.SHARDS);
      table = client.tables.get(shard);
      hold = new Hold(spec("name in " + shard), null, this);
    }

    @Override
    public void wake() {
      AllocationFaults.allocate();
      woken = true;
    }

    @Override
    public void lost(Runnable done) {
      AllocationFaults.allocate();
      told = true;
      callBack(done);
    }

    private void callBack(Runnable done) {
      underWay.add(
          () -> {
            if (!client.run(done) && clients.contains(client)) {
              held.add(() -> callBack(done));
            }
          });
    }

    /** A caller that meets an error walks away. */
    private void act(Runnable code) {
      if (!gone && now >= client.frozenUntil && !client.run(code)) {
        table.locks.discard(hold);
        gone = true;
      }
    }
  }

  private final Random random;
  private final boolean skipRecovery;
  private final boolean hasErrors;
  private final WallClock wallClock;
  private final List<Kind> kinds;
  private final Checker checker = new Checker();
  private final List<Client> clients = new ArrayList<>();
  private final List<Caller> callers = new ArrayList<>();
  private final List<TableCommand> commands = new ArrayList<>();
  private final List<Runnable> repeats = new ArrayList<>();

  /** Requests, replies, messages, votes and callbacks that are on their way. */
  private final List<Runnable> underWay = new ArrayList<>();

  /** Those that wait for a frozen process. */
  private final List<Runnable> held = new ArrayList<>();

  private Server primary;
  private int started;
  private boolean faulty = true;
  private boolean heapMayFill;
  private boolean clockHasErred;
  private boolean hasLostData;
  private long now;

  private Simulation(SteppedRedis redis, long seed, boolean skipRecovery) {
    this.random = new Random(seed);
    this.skipRecovery = skipRecovery;
    redis.clear();
    primary = redis.new Server();
    primary.hasReplica = random.nextInt(3) > 0;
    hasErrors = random.nextInt(3) == 0;
    wallClock = pick(List.of(WallClock.values()));
    clockHasErred = wallClock == WallClock.STOPPED;
    kinds = List.of(Kind.EXCLUSIVE, pick(List.of(Kind.values())));
    while (clients.size() < 3) {
      clients.add(new Client());
    }
  }

  /** Runs a seed and returns how many holds were granted. For use through another class loader. */
  public static ToIntFunction<Integer> on(
      Jedis jedis, boolean skipRecovery, boolean churns, UnaryOperator<String> change) {
    SteppedRedis redis = new SteppedRedis(jedis, change);
    return seed -> new Simulation(redis, seed, skipRecovery).run(churns);
  }

  private int run(boolean churns) {
    AllocationFaults.strikes = () -> heapMayFill && random.nextInt(300) == 0;
    runWithoutFaults(LEASE * 3 / 2, () -> {});
    for (int i = 0; i < (churns ? 3 : 400); i++) {
      if (churns) {
        churnAroundALoss();
      } else {
        step();
      }
      check();
    }
    clients.forEach(client -> client.frozenUntil = 0);
    clients.removeIf(client -> client.closed);
    runWithoutFaults(LEASE * 5, () -> callers.forEach(this::release));

    assertThat(callers)
        .as("every caller is served, and told, once the faults end")
        .filteredOn(caller -> !caller.gone)
        .allMatch(caller -> caller.woken || caller.told)
        .allMatch(caller -> caller.told == (caller.hold.state() == State.LOST))
        .noneMatch(caller -> Set.of(State.WAITING, State.CLOSING).contains(caller.hold.state()));
    assertThat(commands).as("commands").allMatch(command -> command.answer.isDone());
    assertThat(primary.entries()).as("entries left in Redis").isEmpty();
    assertThat(clients).allMatch(client -> client.tables.stream().allMatch(SteppedClient::isEmpty));
    return checker.holds();
  }

  private void step() {
    int dice = random.nextInt(400);
    if (dice < 45) {
      ask(pick(clients));
    } else if (dice < 70 && !callers.isEmpty()) {
      release(pick(callers));
    } else if (dice < 76 && !callers.isEmpty()) {
      giveUp(pick(callers));
    } else if (dice < 82) {
      takeBlock(pick(clients));
    } else if (dice < 170) {
      send(pick(clients));
    } else if (dice < 345 && !underWay.isEmpty()) {
      deliver(random.nextBoolean() ? 0 : random.nextInt(underWay.size()));
    } else if (dice >= 345 && dice < 351) {
      pick(repeats).run();
    } else if (dice >= 351 && dice < 381) {
      pass(MILLISECONDS.toNanos(random.nextInt(20) == 0 ? 600 : random.nextInt(60)));
    } else if (dice >= 381 && dice < 391) {
      runWithoutFaults(random.nextLong(LEASE / 2), () -> {});
    } else if (dice >= 391) {
      strike();
    }
  }

  /** Clients come, go and freeze around one or two losses, so quickly that few leases run out. */
  private void churnAroundALoss() {
    clients.forEach(client -> client.frozenUntil = 0);
    runWithoutFaults(LEASE * 3 / 2, () -> callers.forEach(this::release));
    for (int losses = 1 + random.nextInt(2); losses > 0; losses--) {
      IntStream.range(0, 8).forEach(step -> churn());
      askInTurn(clients.get(clients.size() - 1), pick(clients));
      switch (random.nextInt(3)) {
        case 0 -> loseData(primary::flush);
        case 1 -> loseData(primary::restartFromSnapshot);
        default -> loseData(() -> primary = primary.promoteReplica());
      }
      clients.forEach(client -> client.frozenUntil = random.nextInt(3) == 0 ? now + LEASE : 0);
      IntStream.range(0, random.nextInt(3)).forEach(step -> churn());
      askInTurn(clients.toArray(Client[]::new));
    }
  }

  private void askInTurn(Client... askers) {
    for (Client client : askers) {
      ask(client);
      takeBlock(client);
      exchangeSome();
    }
  }

  private void churn() {
    Client client = pick(clients);
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> client.frozenUntil = now + random.nextLong(LEASE);
      case 3 -> client.frozenUntil = 0;
      case 4, 5, 6 -> join();
      case 7, 8 -> leave(client);
      case 9 -> primary.takeSnapshot();
      case 10 -> pass(random.nextLong(LEASE / 3));
      default -> strike();
    }
    exchangeSome();
  }

  private void exchangeSome() {
    pass(random.nextLong(MILLISECONDS.toNanos(3)));
    for (int rounds = random.nextInt(16); rounds > 0; rounds--) {
      clients.forEach(this::send);
      for (int left = 4 * underWay.size(); left > 0 && !underWay.isEmpty(); left--) {
        deliver(random.nextInt(8) > 0 ? 0 : random.nextInt(underWay.size()));
      }
    }
  }

  private void join() {
    clients.removeIf(
        client ->
            client.closed
                && client.tables.stream()
                    .allMatch(table -> table.session.phase == Session.Phase.GONE));
    if (clients.size() < 4) {
      clients.add(new Client());
    }
  }

  /** Closes a client, as Baton does when its holders are told at once. */
  private void leave(Client client) {
    if (now >= client.frozenUntil
        && clients.stream().filter(other -> !other.closed).count() > 1
        && !client.closed) {
      check();
      callers.removeIf(caller -> caller.client == client);
      client.closed = true;
      client.tables.forEach(TableClient::close);
      client.tables.forEach(TableClient::leave);
    }
  }

  private void strike() {
    Client client = pick(clients);
    switch (random.nextInt(10)) {
      case 0, 1 -> primary.takeSnapshot();
      case 2, 3 -> client.frozenUntil = now + random.nextLong(2 * LEASE);
      case 4 -> replace(client);
      case 5 -> loseData(random.nextBoolean() ? primary::flush : primary::restartFromSnapshot);
      case 6 -> loseData(() -> primary = primary.promoteReplica());
      default -> {
        if (wallClock == WallClock.STEPPING) {
          long size = pick(List.of(LEASE / 4, 5 * LEASE, 3600 * LEASE));
          primary.clockAheadNanos += random.nextLong(-size, size);
          clockHasErred = true;
          checker.mayHaveLostTime = hasLostData;
        }
      }
    }
  }

  private void loseData(Runnable loss) {
    loss.run();
    hasLostData = true;
    checker.mayHaveLostTime = clockHasErred;
  }

  /** Kills a process and starts another. */
  private void replace(Client dead) {
    callers.removeIf(caller -> caller.client == dead);
    commands.clear();
    clients.set(clients.indexOf(dead), new Client());
  }

  private LockSpec spec(String name) {
    Kind kind = pick(kinds);
    long maxHoldNanos = random.nextInt(6) > 0 ? 0 : pick(List.of(LEASE / 20, LEASE * 3 / 2));
    return switch (kind) {
      case EXCLUSIVE -> LockSpec.exclusive(name, random.nextInt(3) == 0, maxHoldNanos);
      case READ, WRITE ->
          LockSpec.of(random.nextInt(4) == 0 ? Kind.WRITE : Kind.READ, name, maxHoldNanos);
      case PERMITS -> LockSpec.permits(name, 4, 1 + random.nextInt(2), maxHoldNanos);
      case WORKER -> LockSpec.worker(name, 0);
      default -> LockSpec.of(kind, name, 0);
    };
  }

  private void ask(Client client) {
    Caller caller = new Caller(client);
    if (now >= caller.client.frozenUntil && !caller.client.closed) {
      callers.add(caller);
      boolean tryOnly = random.nextInt(5) == 0;
      caller.act(() -> caller.table.locks.ask(caller.hold, tryOnly, SendMode.QUEUE));
    }
  }

  private void release(Caller caller) {
    if (caller.hold.state() == State.HELD) {
      check();
      caller.act(() -> caller.table.locks.release(caller.hold, SendMode.QUEUE));
    }
  }

  private void giveUp(Caller caller) {
    caller.act(
        random.nextBoolean()
            ? () -> caller.table.locks.tryLastTime(caller.hold)
            : () -> caller.table.locks.refuse(caller.hold, new Refusal.Withdrawn()));
  }

  private void takeBlock(Client client) {
    byte[] details = ByteBuffer.allocate(16).putDouble(65_536).putDouble(1).array();
    TableCommand command = new TableCommand('S', new byte[] {'q'}, details);
    if (!client.closed && client.run(() -> client.tables.get(0).send(command, SendMode.QUEUE))) {
      commands.add(command);
    }
  }

  private void send(Client client) {
    for (SteppedClient table : client.tables) {
      ScriptCall[] taken = new ScriptCall[1];
      if (client.run(() -> taken[0] = table.exchange.next()) && taken[0] != null) {
        carry(client, client.server, taken[0]);
      }
      Heartbeat heartbeat = now < client.frozenUntil ? null : table.exchange.takeHeartbeat();
      if (heartbeat != null && !isLost()) {
        underWay.add(() -> examine(client, heartbeat));
      }
    }
  }

  private void carry(Client client, Server server, ScriptCall call) {
    repeats.add(() -> execute(server, call));
    underWay.add(
        () -> {
          byte[] reply = isLost() ? null : execute(server, call);
          boolean arrives = reply != null && !isLost();
          client.receive(arrives ? () -> call.answered(reply, server.address) : call::unanswered);
        });
  }

  /** The witness. A client on a deposed primary may or may not find its successor. */
  private void examine(Client client, Heartbeat heartbeat) {
    if (heartbeat.node().equals(primary.address)) {
      client.receive(() -> heartbeat.confirm().accept(Heartbeat.NO_EPOCH));
    } else if (!faulty || random.nextInt(4) == 0) {
      client.server = primary;
    }
  }

  private byte[] execute(Server server, ScriptCall call) {
    now += 10_000;
    String prefix = server.address.toString();
    return server.run(
        call,
        wallClock == WallClock.STOPPED ? 0 : now,
        (channel, published) -> {
          // Each server keeps its tables under a prefix, and a table names itself in a broadcast.
          byte[] message =
              channel.startsWith(prefix)
                  ? Arrays.copyOfRange(published, prefix.length(), published.length)
                  : published;
          for (Client client : clients) {
            // One subscription serves all shards, and does not say which channel a message had.
            if ((channel.startsWith(client.config.channels() + ":") || channel.endsWith(":locks"))
                && random.nextInt(3) > (now < client.frozenUntil ? 1 : 0)) {
              client.receive(() -> client.tables.forEach(table -> table.published(message)));
            }
          }
        });
  }

  private boolean isLost() {
    return faulty && random.nextInt(12) == 0;
  }

  private void pass(long nanos) {
    now += nanos;
    check();
    underWay.addAll(held);
    held.clear();
    for (Client client : clients) {
      if (!isLost()) {
        client.tables.forEach(table -> client.run(() -> table.tick()));
      }
    }
  }

  private void deliver(int index) {
    underWay.remove(index).run();
    check();
  }

  private void runWithoutFaults(long nanos, Runnable callersAct) {
    faulty = false;
    for (long end = now + nanos; now < end; pass(TIMING.heartbeatNanos() * 3 / 4)) {
      for (boolean busy = true; busy; ) {
        callersAct.run();
        clients.forEach(this::send);
        busy = !underWay.isEmpty();
        while (!underWay.isEmpty()) {
          deliver(0);
        }
      }
    }
    faulty = true;
  }

  private void check() {
    checker.check(callers);
    commands.removeIf(
        command -> {
          boolean done = command.answer.isDone();
          if (done && !command.answer.isCompletedExceptionally()) {
            ByteBuffer block = command.answer.join();
            checker.issued((long) block.getDouble(), (long) block.getDouble());
          }
          return done;
        });
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
