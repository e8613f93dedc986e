package dev.baton.bench.harness;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Warms every entrant up, then lets them take turns, so that a drift of the machine hits them all
 * alike. Progress goes to standard error.
 */
public final class Race {
  private static final Duration WARM_UP_STEP = Duration.ofMillis(500);
  private static final Duration SETTLED_JIT_TIME = WARM_UP_STEP.dividedBy(10);

  private Race() {}

  /** Returns the medians of each entrant, in the order given. */
  public static List<Result> run(Rig rig, Plan plan, List<? extends Entrant> entrants)
      throws Exception {
    List<List<Score>> scores = new ArrayList<>();
    for (Entrant entrant : entrants) {
      warmUp(rig, entrant, plan.longestWarmUp());
      scores.add(new ArrayList<>());
    }
    for (int round = 1; round <= plan.rounds(); round++) {
      System.err.print("  round " + round + ":");
      for (int i = 0; i < entrants.size(); i++) {
        Score score = Round.run(rig, entrants.get(i), plan.round());
        scores.get(i).add(score);
        System.err.printf(Locale.ROOT, "  %s %,.0f", entrants.get(i).name(), score.perSecond());
      }
      System.err.println();
    }
    List<Result> results = new ArrayList<>();
    for (int i = 0; i < entrants.size(); i++) {
      Entrant entrant = entrants.get(i);
      results.add(new Result(entrant.name(), entrant.role(), Score.median(scores.get(i))));
    }
    return results;
  }

  /** Runs until the compiler is nearly idle, so that a contender with more code gets more time. */
  private static void warmUp(Rig rig, Entrant entrant, Duration longest) throws Exception {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    for (long step = 0; step < longest.dividedBy(WARM_UP_STEP); step++) {
      long beforeMillis = jit.getTotalCompilationTime();
      Round.run(rig, entrant, WARM_UP_STEP);
      if (jit.getTotalCompilationTime() - beforeMillis < SETTLED_JIT_TIME.toMillis()) {
        return;
      }
    }
  }

  /** An entrant's medians. */
  public record Result(String name, Role role, Score score) {}
}
