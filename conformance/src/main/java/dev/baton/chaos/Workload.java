package dev.baton.chaos;

import java.util.List;

/** One primitive under test. Each worker makes its own, with the constructor of no arguments. */
interface Workload {
  /** Starts this workload's callers in a worker. */
  void start(Worker worker) throws InterruptedException;

  /** The kind of event that shows progress. */
  String success();

  /** The subjects that must each make progress after a fault. */
  List<String> subjects();

  List<Invariant> invariants();
}
