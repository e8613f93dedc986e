package dev.baton.engine.inspect;

import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Router;
import dev.baton.observe.ClientInfo;
import dev.baton.observe.Finding;
import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import dev.baton.redis.Connector;
import java.time.Duration;
import java.util.List;

/** An inspector with connections of its own. */
public final class Visitor implements Inspector {
  private final Connector connector;
  private final String namespace;
  private final Threads threads = new Threads();
  private final Router router;
  private final Census census;

  /** Owns the connector, also if this throws. */
  public Visitor(Connector connector, String namespace, Timing timing) {
    this.connector = connector;
    this.namespace = namespace;
    this.router = new Router(connector, timing, threads);
    this.census = new Census(router, namespace);
    try {
      router.connect(0);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
    threads.every(Timing.TICK_NANOS, () -> router.tick(System.nanoTime()));
  }

  @Override
  public Duration recoveryLeft() {
    return census.recoveryLeft();
  }

  @Override
  public List<ClientInfo> clients() {
    return census.clients();
  }

  @Override
  public List<LockInfo> locks(String pattern, int limit) {
    return census.locks(pattern, limit);
  }

  @Override
  public List<LockInfo> locksNamed(String name) {
    return census.locksNamed(name);
  }

  @Override
  public boolean revoke(String name, long token) throws InterruptedException {
    return new Revocation(census, name, token).run();
  }

  @Override
  public List<Finding> diagnose(Duration lease) {
    Timing timing = Timing.of(lease);
    return Diagnosis.of(new Survey(connector, router, threads, namespace).take(census), timing);
  }

  @Override
  public void close() {
    router.close();
    threads.close();
    connector.close();
  }
}
