package dev.baton.bench.harness;

import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** What Baton must reach in a race. */
public final class Target {
  private final String goal;
  private final BiFunction<Score, Standings, Optional<Boolean>> test;
  private final Predicate<String> contenders;

  private Target(
      String goal,
      BiFunction<Score, Standings, Optional<Boolean>> test,
      Predicate<String> contenders) {
    this.goal = goal;
    this.test = test;
    this.contenders = contenders;
  }

  public static Target timesBestPeer(double factor) {
    return against(
        Role.PEER,
        String.valueOf(factor).replaceAll("\\.0$", "") + "x",
        (own, peer) -> own.perSecond() >= factor * peer.perSecond());
  }

  public static Target tenthOfBestPeersWait() {
    return against(
        Role.PEER,
        "a tenth of its p99",
        (own, peer) -> own.p99WaitNanos() * 10 <= peer.p99WaitNanos());
  }

  public static Target aheadOfReference(String name) {
    return against(
        Role.REFERENCE, "ahead of " + name, (own, other) -> own.perSecond() > other.perSecond());
  }

  public static Target percentOfLimit(int percent) {
    return against(
        Role.LIMIT,
        percent + "% of the limit",
        (own, limit) -> own.perSecond() * 100 >= percent * limit.perSecond());
  }

  public static Target atLeast(String goal, double perSecond) {
    return new Target(goal, (own, all) -> Optional.of(own.perSecond() >= perSecond), name -> true);
  }

  /** Every thread gets at least half of an even share. */
  public static Target nobodyStarved() {
    return new Target(
        "nobody starved", (own, all) -> Optional.of(own.leastShare() >= 0.5), name -> true);
  }

  private static Target against(Role role, String goal, BiPredicate<Score, Score> test) {
    return new Target(
        goal, (own, all) -> all.best(role).map(best -> test.test(own, best)), name -> true);
  }

  public static Target longestWaitUnder(int millis) {
    return new Target(
        "no wait of " + millis + " ms",
        (own, all) -> Optional.of(own.maxWaitNanos() < millis * 1e6),
        name -> true);
  }

  public Target or(Target other) {
    return new Target(
        goal + " or " + other.goal,
        (own, all) ->
            test.apply(own, all).map(met -> met || other.test.apply(own, all).orElse(false)),
        contenders);
  }

  /** This target, for one adapter alone. */
  public Target onlyFor(String contender) {
    return new Target(goal, test, contender::equals);
  }

  boolean appliesTo(Race.Result result) {
    return result.role() == Role.BATON && contenders.test(result.name());
  }

  String judge(Score own, Standings standings) {
    return test.apply(own, standings)
        .map(met -> verdict(goal, met))
        .orElse(goal + ": nothing to compare");
  }

  /** A goal and whether it is met, as every table words it. */
  public static String verdict(String goal, boolean met) {
    return goal + (met ? ": met" : ": **missed**");
  }
}
