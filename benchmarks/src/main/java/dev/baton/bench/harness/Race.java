package dev.baton.bench.harness;

import static java.util.Objects.requireNonNull;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;

/**
 * Warms every entrant up, then lets them take turns, so that a drift of the machine hits them all
 * alike. A peer that is far behind the best in the first round sits out the others. Progress goes
 * to standard error.
 */
public final class Race {
  private static final Duration WARM_UP_STEP = Duration.ofMillis(500);
  private static final Duration SETTLED_JIT_TIME = WARM_UP_STEP.dividedBy(10);
  private static final Duration REST = Duration.ofMillis(50);
  private static final double FAR_BEHIND = 0.6;

  private Race() {}

  /** Returns the medians of each entrant, in the order given. */
  public static List<Result> run(Rig rig, Plan plan, List<? extends Entrant> entrants)
      throws Exception {
    var scores = new IdentityHashMap<Entrant, List<Score>>();
    for (Entrant entrant : entrants) {
      warmUp(rig, entrant, plan.longestWarmUp());
    }
    List<Entrant> racing = new ArrayList<>(entrants);
    for (int round = 1; round <= plan.rounds(); round++) {
      System.err.print("  round " + round + ":");
      double bestPeer = 0;
      for (Entrant entrant : racing) {
        Score score = Round.run(rig, entrant, plan.round());
        scores.computeIfAbsent(entrant, first -> new ArrayList<>()).add(score);
        bestPeer = Math.max(bestPeer, entrant.role() == Role.PEER ? score.perSecond() : 0);
        System.err.printf(Locale.ROOT, "  %s %,.0f", entrant.name(), score.perSecond());
      }
      System.err.println();
      double cut = round == 1 ? FAR_BEHIND * bestPeer : 0;
      racing.removeIf(
          each ->
              each.role() == Role.PEER
                  && requireNonNull(scores.get(each)).get(0).perSecond() < cut);
    }
    return entrants.stream()
        .map(
            each ->
                new Result(
                    each.name(), each.role(), Score.median(requireNonNull(scores.get(each)))))
        .toList();
  }

  /** Runs until the compiler is nearly idle, so that a contender with more code gets more time. */
  private static void warmUp(Rig rig, Entrant entrant, Duration longest) throws Exception {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    for (long start = System.nanoTime(); System.nanoTime() - start < longest.toNanos(); ) {
      long beforeMillis = jit.getTotalCompilationTime();
      Round.run(rig, entrant, WARM_UP_STEP);
      letTheCompilerCatchUp();
      if (jit.getTotalCompilationTime() - beforeMillis < SETTLED_JIT_TIME.toMillis()) {
        return;
      }
    }
  }

  /** Among dozens of busy threads it gets next to no time, and would look idle. */
  private static void letTheCompilerCatchUp() throws InterruptedException {
    for (int step = 0; step < 40; step++) {
      long beforeNanos = Rig.ownCpuNanos();
      Thread.sleep(REST.toMillis());
      if (Rig.ownCpuNanos() - beforeNanos < REST.toNanos() / 2) {
        return;
      }
    }
  }

  /** An entrant's medians. */
  public record Result(String name, Role role, Score score) {}
}
