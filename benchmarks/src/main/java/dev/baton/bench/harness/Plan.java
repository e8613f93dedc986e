package dev.baton.bench.harness;

import java.time.Duration;
import java.util.Set;

/** Who is measured, and for how long. */
public record Plan(Set<String> contenders, int rounds, Duration round, Duration longestWarmUp) {
  public boolean includes(String contender) {
    return contenders.contains(contender);
  }

  public String describe() {
    return "medians of " + rounds + " alternating rounds of " + round.toMillis() / 1000.0 + " s";
  }
}
