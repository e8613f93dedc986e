package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.connection.ScriptCall;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.state.Hold;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.topology.Heartbeat;
import dev.baton.redis.Address;
import dev.baton.testkit.RedisServer;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import redis.clients.jedis.Jedis;

/**
 * Two admitted clients of one table, on a clock that the test moves. Published messages are lost.
 */
abstract class SteppedScenario implements Hold.Listener {
  static final long LEASE = MILLISECONDS.toNanos(10_000);
  static final long STEP = MILLISECONDS.toNanos(20);

  private final RedisServer server = RedisServer.start();
  private final Jedis jedis = new Jedis("127.0.0.1", server.port());
  final SteppedRedis.Server redis;
  final SteppedClient holder;
  final SteppedClient rival;
  long now;
  long configEpoch;
  boolean deposed;

  SteppedScenario() {
    redis = new SteppedRedis(jedis).new Server();
    holder = join("holder", LEASE);
    rival = join("rival", LEASE);
    runUntil(() -> holder.isServed() && rival.isServed(), holder, rival);
  }

  @AfterEach
  void stop() {
    jedis.close();
    server.close();
  }

  SteppedClient join(String name, long leaseNanos) {
    return join(name, leaseNanos, false);
  }

  SteppedClient join(String name, long leaseNanos, boolean skipRecovery) {
    ClientConfig config =
        new ClientConfig(
            "test",
            new ClientIdentity(name, "", "", 0),
            ClientConfig.newChannels("test"),
            new Timing(leaseNanos),
            skipRecovery);
    SteppedClient table = new SteppedClient(config, 0, 1, () -> now);
    talk(table);
    return table;
  }

  Hold ask(SteppedClient table, long maxHoldNanos) {
    return ask(table, "sku", maxHoldNanos);
  }

  Hold ask(SteppedClient table, String name, long maxHoldNanos) {
    return ask(table, LockSpec.exclusive(name, false, maxHoldNanos));
  }

  Hold ask(SteppedClient table, LockSpec spec) {
    Hold hold = new Hold(spec, null, this);
    table.locks.ask(hold, false, SendMode.QUEUE);
    talk(table);
    return hold;
  }

  /** Runs the call now, and returns the arrival of its reply. */
  Runnable exchange(ScriptCall call) {
    byte[] reply = redis.run(call, now, (channel, message) -> {});
    return () -> call.answered(reply, Address.UNDISCLOSED);
  }

  void talk(SteppedClient table) {
    for (ScriptCall call; (call = table.exchange.next()) != null; ) {
      exchange(call).run();
      witness(table);
    }
  }

  void witness(SteppedClient table) {
    Heartbeat heartbeat = table.exchange.takeHeartbeat();
    if (heartbeat != null && !deposed) {
      heartbeat.confirm().accept(configEpoch);
    }
  }

  /** Lets time pass, with only these clients in touch with Redis. */
  long runUntil(BooleanSupplier done, SteppedClient... connected) {
    for (long start = now; !done.getAsBoolean(); ) {
      assertThat(now - start).as("time waited").isLessThan(3 * LEASE);
      now += STEP;
      for (SteppedClient table : connected) {
        table.tick();
        talk(table);
      }
    }
    return now;
  }

  @Override
  public void wake() {}

  @Override
  public void lost(Runnable told) {}
}
