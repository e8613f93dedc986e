package dev.baton.bench.harness;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import dev.baton.bench.harness.Race.Result;
import java.util.List;
import java.util.Optional;

/** The results of a race, side by side. */
public record Standings(List<Result> results) {
  /** The fastest entrant in a role, if any ran. */
  Optional<Score> best(Role role) {
    return results.stream()
        .filter(result -> result.role() == role)
        .map(Result::score)
        .max(comparingDouble(Score::perSecond));
  }

  public Table table(List<Target> targets) {
    Table table =
        new Table(
            "Contender",
            "ops/s",
            "p99 wait",
            "Max wait",
            "Least share",
            "Redis CPU/op",
            "Bytes/op",
            "Ratio",
            "Target");
    for (Result result : results) {
      Score score = result.score();
      if (result.role() == Role.LIMIT) {
        table.row(
            result.name(), Table.count(score.perSecond()), "", "", "", "", "", ratio(score), "");
        continue;
      }
      table.row(
          result.name(),
          Table.count(score.perSecond()),
          ifTimed(score.p99WaitNanos()),
          ifTimed(score.maxWaitNanos()),
          Table.percent(score.leastShare()),
          Table.time(score.redisCpuNanos()),
          Table.count(score.allocatedBytes()),
          ratio(score) + shareOfLimit(score),
          targets.stream()
              .filter(target -> target.appliesTo(result))
              .map(target -> target.judge(score, this))
              .collect(joining("; ")));
    }
    return table;
  }

  private static String ifTimed(double nanos) {
    return nanos > 0 ? Table.time(nanos) : "";
  }

  private String ratio(Score score) {
    return best(Role.PEER)
        .map(peer -> Table.ratio(score.perSecond() / peer.perSecond()))
        .orElse("");
  }

  private String shareOfLimit(Score score) {
    return best(Role.LIMIT)
        .map(limit -> " (" + Table.percent(score.perSecond() / limit.perSecond()) + " of limit)")
        .orElse("");
  }
}
