package dev.baton.engine.table;

import dev.baton.BatonException;
import dev.baton.engine.pipeline.Route;
import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.topology.Router;
import java.nio.ByteBuffer;

/** A shard of the lock table, and its route to Redis. */
public final class TableShard extends TableClient {
  final Route route;
  private final Router router;
  private final Ticker ticker;

  TableShard(Session session, Backlog backlog, Router router) {
    super(session, backlog, router.scheduler, router.scheduler::report);
    this.router = router;
    this.ticker = router.scheduler;
    this.route = router.route(session.shard, exchange);
    router.confirmHeartbeats(exchange::takeHeartbeat);
  }

  @Override
  public void send(SendMode mode) {
    route.send(mode);
  }

  @Override
  void consultWitness() {
    router.consultWitness();
  }

  @Override
  public long downNanos(long now) {
    return route.downNanos(now);
  }

  @Override
  public BatonException unavailable(String what) {
    return route.unavailable(what);
  }

  /** The table's time, which is Redis's unless that has stepped back. */
  public long tableMillis() {
    return session.clock.micros(ticker.now()) / 1000;
  }

  /** Redis's wall clock. */
  public long wallMillis() {
    return session.clock.wallMicros(ticker.now()) / 1000;
  }

  /** Sends a command and waits for its answer. {@code what} opens the message if that fails. */
  public ByteBuffer run(TableCommand command, String what) {
    try {
      send(command, SendMode.WRITE_AND_READ);
      return await(command, command.sentNanos, what);
    } finally {
      command.answer.cancel(false);
    }
  }

  /** Waits through a recovery, but not for a Redis that is silent. The command carries on. */
  public ByteBuffer await(TableCommand command, long sinceNanos, String what) {
    long start = sinceNanos - command.sentNanos > 0 ? sinceNanos : command.sentNanos;
    long longestRecovery = timing().leaseNanos();
    for (long deadline = start + Timing.GRACE_NANOS;
        !ticker.await(command.answer, deadline);
        deadline = ticker.now() + Timing.GRACE_NANOS / 3) {
      long left = nanosUntilReady();
      longestRecovery = Math.max(longestRecovery, left);
      if (left <= 0
          || route.latestFailure() != null
          || ticker.now() - start > 3 * longestRecovery) {
        break;
      }
    }
    return command.result(route, what);
  }
}
