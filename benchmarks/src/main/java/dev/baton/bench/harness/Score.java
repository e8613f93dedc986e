package dev.baton.bench.harness;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The figures of one round, or the median of each over several.
 *
 * @param leastShare what the least served thread did, as a fraction of an even share
 */
public record Score(
    double perSecond,
    double p99WaitNanos,
    double maxWaitNanos,
    double leastShare,
    double redisCpuNanos,
    double allocatedBytes) {

  static Score median(List<Score> rounds) {
    return new Score(
        median(rounds, Score::perSecond),
        median(rounds, Score::p99WaitNanos),
        median(rounds, Score::maxWaitNanos),
        median(rounds, Score::leastShare),
        median(rounds, Score::redisCpuNanos),
        median(rounds, Score::allocatedBytes));
  }

  private static double median(List<Score> rounds, ToDoubleFunction<Score> figure) {
    double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
