package dev.baton.bench.harness;

import java.util.List;

/** One thing to measure, chosen by name on the command line. */
public interface Workload {
  String name();

  String description();

  /** The names of all who can take part. */
  List<String> contenders();

  /** Whether it runs on virtual threads. */
  default boolean virtual() {
    return false;
  }

  /** Measures the contenders that the plan includes. A wrong result throws; a slow one does not. */
  Table run(Rig rig, Plan plan) throws Exception;
}
