package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Backlog;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Inboxes;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.lane.Router;
import dev.baton.engine.lane.Slots;
import dev.baton.observe.Status;
import dev.baton.text.Words;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The whole lock table of a namespace. */
public final class Shards {
  private static final long CHECK_NANOS = MILLISECONDS.toNanos(1);

  private final Terms terms;
  private final Router router;
  private final Backlog backlog = new Backlog();
  private volatile List<Shard> shards;

  public Shards(Terms terms, Router router) {
    this.terms = terms;
    this.router = router;
    this.shards = List.of(new Shard(0, router.shardsWanted(), terms, router, backlog));
  }

  public int count() {
    return shards.size();
  }

  /** That of the shard which is worst off. */
  public Status status() {
    for (Shard shard : shards) {
      BatonException failure = shard.route.latestFailure();
      if (failure != null || shard.table.nanosUntilReady() < 0) {
        return new Status(
            Status.State.UNAVAILABLE,
            failure != null ? failure : shard.route.unavailable("Baton is out of touch"));
      }
    }
    return new Status(isRecovering() ? Status.State.RECOVERING : Status.State.CONNECTED, null);
  }

  public boolean isRecovering() {
    return shards.stream().anyMatch(shard -> shard.table.nanosUntilReady() > 0);
  }

  public Shard of(String name) {
    List<Shard> all = shards;
    return all.get(Slots.shardOf(name.hashCode(), all.size()));
  }

  /** Passes on a published message. Only the shard whose channel it names takes it. */
  public void published(byte[] message) {
    shards.forEach(shard -> shard.table.published(message));
  }

  public void tick(long now, Inboxes inboxes) {
    List<Shard> all = shards;
    inboxes.tick(
        now,
        all.size(),
        (shard, listening, echoes) -> all.get(shard).table.tick(listening, echoes));
  }

  /** Joins every shard, and waits for any recovery in progress. */
  public void awaitReady() {
    Shard first = shards.get(0);
    await(first, table -> table.shards() > 0);
    int count = first.table.shards();
    shards =
        IntStream.range(0, count)
            .mapToObj(index -> index == 0 ? first : new Shard(index, count, terms, router, backlog))
            .toList();
    shards.forEach(shard -> shard.route.send(Effort.POST));
    long longest = 0;
    for (Shard shard : shards) {
      await(shard, table -> table.nanosUntilReady() >= 0);
      longest = Math.max(longest, shard.table.nanosUntilReady());
    }
    if (longest > 0) {
      logRecovery(longest);
      shards.forEach(shard -> await(shard, table -> table.nanosUntilReady() == 0));
    }
  }

  /** Waits for as long as the shard keeps answering, and a little longer. */
  private static void await(Shard shard, Predicate<Table> done) {
    shard.route.send(Effort.POST);
    for (long heardNanos = System.nanoTime(); !done.test(shard.table); ) {
      long now = System.nanoTime();
      BatonException failure = shard.route.latestFailure();
      if (failure != null && !(failure instanceof RedisUnavailableException)) {
        throw failure;
      } else if (failure == null && shard.table.nanosUntilReady() > 0) {
        heardNanos = now;
      } else if (now - heardNanos > 2 * Timing.PATIENCE_NANOS) {
        throw shard.route.unavailable("could not connect");
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new BatonException("interrupted while connecting");
      }
      LockSupport.parkNanos(CHECK_NANOS);
    }
  }

  private void logRecovery(long leftNanos) {
    Threads.LOG.log(
        Level.INFO,
        "Baton waits "
            + Words.nanos(leftNanos)
            + " before the first lock in namespace "
            + Words.quoted(terms.namespace())
            + ": it is new, or Redis has restarted, failed over or lost it, so an earlier holder"
            + " may still be at work. On a throwaway server, skipRecovery() leaves this wait out.");
  }

  /** Frees what this client holds and leaves every table, as far as Redis answers in time. */
  public void close() {
    long start = System.nanoTime();
    shards.forEach(shard -> shard.table.close());
    awaitAll(Table::isEmpty, start + Timing.PATIENCE_NANOS * 2 / 3);
    shards.forEach(shard -> shard.table.leave());
    awaitAll(Table::hasLeft, start + Timing.PATIENCE_NANOS);
    shards.forEach(shard -> shard.table.abandon());
  }

  private void awaitAll(Predicate<Table> done, long deadlineNanos) {
    for (Shard shard : shards) {
      while (!done.test(shard.table) && System.nanoTime() - deadlineNanos < 0) {
        LockSupport.parkNanos(CHECK_NANOS);
      }
    }
  }
}
