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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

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
    BatonException refusal = all.get(0).route.latestFailure();
    if (router.shardsWanted() < all.size()
        && refusal != null
        && !(refusal instanceof RedisUnavailableException)) {
      all.forEach(shard -> shard.table.exchange.refused(refusal)); // The others depend on it.
    }
    inboxes.tick(
        now,
        all.size(),
        (shard, listening, echoes) -> all.get(shard).table.tick(listening, echoes));
  }

  /** Joins every shard, and waits for any recovery in progress. */
  public void awaitReady() {
    Shard first = shards.get(0);
    await(first, table -> table.shards() > 0);
    // In a new table's recovery, a client that knew the former one may put the count right.
    do {
      resize(first.table.shards());
      long longest = 0;
      for (Shard shard : shards) {
        await(shard, table -> table.nanosUntilReady() >= 0);
        longest = Math.max(longest, shard.table.nanosUntilReady());
      }
      if (longest > 0) {
        logRecovery(longest);
      }
      await(first, table -> table.nanosUntilReady() == 0 || table.shards() != count());
    } while (first.table.shards() != count());
    shards.forEach(shard -> await(shard, table -> table.nanosUntilReady() == 0));
    awaitSilentMembers();
    first.table.otherLeaseMicros().ifPresent(this::warnOfOtherLease);
  }

  /** Or clients that live for less than a lease would never see a dead holder's locks freed. */
  private void awaitSilentMembers() {
    long startNanos = System.nanoTime();
    boolean logged = false;
    for (Shard shard : shards) {
      long nanos = shard.table.silentMemberNanos();
      long endNanos = startNanos + nanos + nanos / 10;
      while (shard.table.silentMemberNanos() > 0 && System.nanoTime() - endNanos < 0) {
        if (!logged && System.nanoTime() - startNanos > terms.timing().pollNanos()) {
          logged = true;
          logSilence(nanos);
        }
        pause();
      }
    }
  }

  private void logSilence(long leaseNanos) {
    Threads.LOG.log(
        Level.INFO,
        ("Baton waits up to " + Words.nanos(leaseNanos) + " in namespace ")
            + Words.quoted(terms.namespace())
            + ": an earlier client has fallen silent without giving back its locks.");
  }

  private static void pause() {
    if (Thread.currentThread().isInterrupted()) {
      throw new BatonException("interrupted while connecting");
    }
    LockSupport.parkNanos(CHECK_NANOS);
  }

  private void resize(int count) {
    List<Shard> before = shards;
    List<Shard> after = new ArrayList<>(before.subList(0, 1));
    while (after.size() < count) {
      Shard shard = new Shard(after.size(), count, terms, router, backlog);
      if (router.shardsWanted() < count) {
        // If this server loses the namespace, a newcomer makes it with one shard and never looks at
        // the others. So only the first shard's recovery keeps it out.
        shard.table.trustNoLongerThan(before.get(0).table);
      }
      after.add(shard);
    }
    shards = List.copyOf(after);
    for (Shard unwanted : before.subList(1, before.size())) {
      unwanted.table.close();
      unwanted.table.leave();
    }
    after.forEach(shard -> shard.route.send(Effort.POST));
  }

  private void warnOfOtherLease(long micros) {
    Threads.LOG.log(
        Level.WARNING,
        ("This Baton has a lease of " + Words.nanos(terms.timing().leaseNanos()))
            + (", but another client of namespace " + Words.quoted(terms.namespace()))
            + (" has " + Words.nanos(1000 * micros) + ". Give them all the same: if Redis loses")
            + " its data while those with the longer lease are cut off, the recovery is too short.");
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
      pause();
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
