package dev.baton.chaos;

import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Runs a trial on each topology, side by side. Exits with 1 on a violation, and 2 on bad usage. */
public final class FaultRun {
  private static final int VIOLATIONS_SHOWN = 20;
  private static final String NO_CLOCK_FAULTS =
      "CLOCK FAULTS ARE LEFT OUT: libfaketime is missing, or does not work with this redis-server."
          + " Install it (Debian: apt install libfaketime), or name libfaketime.so.1 in LIBFAKETIME.";

  private FaultRun() {}

  public static void main(String[] arguments) throws InterruptedException, ExecutionException {
    if (List.of(arguments).contains("--help")) {
      System.out.println(Options.USAGE);
      return;
    }
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + Options.USAGE);
      System.exit(2);
      return;
    }
    System.out.printf(
        "Seed %d, lease %d s, %d workers on each topology.%n%n",
        options.seed(), Plan.LEASE.toSeconds(), Plan.WORKERS);
    if (!RedisServer.supportsClockSteps()) {
      System.out.println(NO_CLOCK_FAULTS + "\n");
    }
    Map<Topology, Verdict> verdicts = run(options, System.err::println);
    System.out.print(Report.of(verdicts));
    verdicts.forEach(
        (topology, verdict) ->
            verdict.violations().stream()
                .limit(VIOLATIONS_SHOWN)
                .forEach(violation -> System.out.println(topology + ": " + violation)));
    if (verdicts.values().stream().allMatch(verdict -> verdict.faults().isEmpty())
        && !options.only().isEmpty()) {
      System.err.println("no fault of this run has \"" + options.only() + "\" in its name");
      System.exit(2);
    }
    System.exit(
        verdicts.values().stream().allMatch(verdict -> verdict.violations().isEmpty()) ? 0 : 1);
  }

  static Map<Topology, Verdict> run(Options options, Consumer<String> log)
      throws InterruptedException, ExecutionException {
    Quota quota = new Quota(options);
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Map<Topology, Future<Verdict>> trials = new TreeMap<>();
      for (Topology topology : options.topologies()) {
        trials.put(topology, threads.submit(() -> run(options.plan(), topology, quota, log)));
      }
      Map<Topology, Verdict> verdicts = new TreeMap<>();
      for (var trial : trials.entrySet()) {
        verdicts.put(trial.getKey(), trial.getValue().get());
      }
      return verdicts;
    } finally {
      threads.shutdownNow();
    }
  }

  private static Verdict run(Plan plan, Topology topology, Quota quota, Consumer<String> log)
      throws IOException, InterruptedException {
    try (Deployment deployment = topology.start(!plan.soaks() && RedisServer.supportsClockSteps());
        Trial trial = new Trial(plan, deployment)) {
      trial.start();
      while (trial.hasFaults() && !quota.isMet(topology, trial) && trial.round()) {
        log.accept(topology + ": " + trial.faults() + " faults, " + trial.holds() + " holds");
      }
      // The other trials may go on for minutes, and an interrupted run prints no report.
      Verdict verdict = trial.verdict();
      verdict.violations().stream()
          .limit(VIOLATIONS_SHOWN)
          .forEach(violation -> log.accept(topology + ": " + violation));
      return verdict;
    } catch (RuntimeException e) {
      log.accept(topology + " stopped: " + e);
      throw e;
    }
  }
}
