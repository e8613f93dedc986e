package dev.baton.engine.table;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.Words;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.lane.Router;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** The whole lock table of a namespace. */
public final class Shards {
  private static final long CHECK_NANOS = MILLISECONDS.toNanos(1);

  private final Terms terms;
  private final List<Shard> shards;

  public Shards(Terms terms, Router router) {
    this.terms = terms;
    this.shards = List.of(new Shard(0, terms, router));
  }

  public Shard of(Demand demand) {
    return shards.get(0);
  }

  /** Passes on a published message. It names an identity, which only one shard will know. */
  public void published(byte[] message) {
    if (message.length % Notice.SIZE != Double.BYTES) {
      return; // Not from the script.
    }
    ByteBuffer in = ByteBuffer.wrap(message);
    long identity = (long) in.getDouble();
    List<Notice> notices = Notice.readAll(in);
    shards.forEach(shard -> shard.table.published(identity, notices));
  }

  public void tick(boolean listening) {
    shards.forEach(shard -> shard.table.tick(listening));
  }

  /** Joins every shard, and waits for any recovery in progress. */
  public void awaitReady() {
    shards.forEach(shard -> shard.route.send(Effort.POST));
    boolean logged = false;
    for (Shard shard : shards) {
      long heardNanos = System.nanoTime();
      for (long left; (left = shard.table.nanosUntilReady()) != 0; ) {
        long now = System.nanoTime();
        if (left > 0 && shard.route.downNanos(now) == 0) {
          heardNanos = now;
          if (!logged) {
            logged = true;
            logRecovery(left);
          }
        } else if (now - heardNanos > 2 * Timing.PATIENCE_NANOS) {
          throw shard.route.unavailable("could not connect");
        }
        LockSupport.parkNanos(left > 0 ? Timing.TICK_NANOS : CHECK_NANOS);
        if (left > 0 && Thread.currentThread().isInterrupted()) {
          throw new BatonException("interrupted while waiting for Redis to recover");
        }
      }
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
    await(Table::isEmpty, start + Timing.PATIENCE_NANOS * 2 / 3);
    shards.forEach(shard -> shard.table.leave());
    await(Table::hasLeft, start + Timing.PATIENCE_NANOS);
    shards.forEach(shard -> shard.table.abandon());
  }

  private void await(Predicate<Table> done, long deadlineNanos) {
    for (Shard shard : shards) {
      while (!done.test(shard.table) && System.nanoTime() - deadlineNanos < 0) {
        LockSupport.parkNanos(CHECK_NANOS);
      }
    }
  }
}
