package dev.baton;

import dev.baton.text.Words;
import java.util.List;

/**
 * Runs static initialisers before a Baton starts. A class whose initialiser meets a full heap is
 * unusable for good, and many are first needed just then, to handle the failure.
 */
final class Preload {
  /** Every class that has one, but for the inspector's. A test keeps this complete. */
  static final List<String> CLASSES =
      List.of(
          """
      engine.Inputs engine.Pool engine.StandBy engine.Threads engine.Timing engine.cache.Caches
      engine.cache.Entries engine.id.BlockGenerator engine.id.FixedSnowflake
      engine.id.SequenceSupply engine.lane.Ballot engine.lane.Failures engine.lane.Lane
      engine.lane.Link engine.lane.Route engine.lane.Route$Effort engine.lane.Router
      engine.lane.Slots engine.limit.Limiter engine.limit.Limits engine.limit.Purse
      engine.limit.Refused engine.lock.AllLeases engine.lock.AllWait engine.lock.Complaints$1
      engine.lock.Jobs engine.lock.Manner engine.lock.OldKey engine.lock.SteppedWait
      engine.lock.Wait engine.table.Batch engine.table.Batch$Operation engine.table.Batch$Verb
      engine.table.Demand$Kind engine.table.Exchange engine.table.Hold$State engine.table.Ledger
      engine.table.Ledger$1 engine.table.Notice engine.table.Place$State engine.table.Places
      engine.table.Places$1 engine.table.Shards engine.table.Table$Phase engine.table.Trust
      id.CounterOptions id.SequenceIds id.SnowflakeLayout limit.LimitOptions$Fallback limit.Rate
      limit.Rate$Algorithm lock.Bridge$Format lock.LockOptions lock.LossReason
      observe.Finding$Level observe.LockKind observe.Status$State observe.WaitOutcome
      redis.Address redis.RedisUri text.Durations"""
              .split("\\s+", -1));

  private Preload() {}

  static void run() {
    for (String name : CLASSES) {
      try {
        Class.forName(Preload.class.getPackageName() + "." + name);
      } catch (ClassNotFoundException e) {
        // Another compiler makes other classes for switches, and a shrinker may drop some.
      }
    }
    var unused = Words.nanos(Long.MAX_VALUE); // The JDK's formatter, which messages need.
  }
}
