package dev.baton.bench.harness;

import java.util.List;

/** A contender, connected and ready to run one workload. */
public interface Entrant {
  String name();

  Role role();

  default boolean virtual() {
    return false;
  }

  /** Prepares a round, and returns the operation that each of its threads repeats. */
  List<Operation> prepare() throws Exception;

  /** Ends a round in which {@code operations} were done. Throws if their effect is wrong. */
  default void finish(long operations) throws Exception {}

  /** One step of one thread. A step too short to time alone may do and count many operations. */
  @FunctionalInterface
  interface Operation {
    void run(Tally tally) throws Exception;

    /** Waits for what the last step has left under way. */
    default void drain() {}
  }
}
