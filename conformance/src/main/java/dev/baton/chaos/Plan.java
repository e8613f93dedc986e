package dev.baton.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What the workers of a trial run. The seed fixes the faults; threads still race as they will.
 *
 * @param only text that the kind of each fault must contain
 */
record Plan(
    long seed,
    List<Workload> workloads,
    boolean skipRecovery,
    boolean harmWorkers,
    boolean soaks,
    String only) {
  static final Duration LEASE = Duration.ofSeconds(1);
  static final int WORKERS = 3;

  /** Every workload, with Baton's safety as it comes. */
  static Plan standard(long seed) {
    return new Plan(
        seed,
        List.of(
            new LockWorkload(),
            new SharedLockWorkload(),
            new CoordinationWorkload(),
            new CacheWorkload(),
            new IdWorkload()),
        false,
        true,
        false,
        "");
  }

  /** The same with names that never repeat, and without the faults that would hide a leak. */
  static Plan soak(long seed) {
    List<Workload> workloads = new ArrayList<>(standard(seed).workloads);
    workloads.add(new ChurnWorkload());
    return new Plan(seed, workloads, false, true, true, "");
  }

  Plan withOnly(String text) {
    return new Plan(seed, workloads, skipRecovery, harmWorkers, soaks, text);
  }

  List<Fault> allowed(List<Fault> faults) {
    return faults.stream()
        .filter(fault -> !(soaks && fault.wipes()))
        .filter(fault -> fault.kind().contains(only))
        .toList();
  }

  Progress progress() {
    return new Progress(
        Set.copyOf(workloads.stream().map(Workload::success).toList()), LEASE.plusSeconds(2));
  }
}
