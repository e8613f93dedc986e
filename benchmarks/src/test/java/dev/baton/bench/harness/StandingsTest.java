package dev.baton.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.bench.harness.Race.Result;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class StandingsTest {
  @Test
  void ratioIsOfMediansAgainstTheFastestPeerAndNotTheReference() {
    List<String> rows =
        rows(
            result("quick", Role.BATON, 400, 9000, 10),
            result("close", Role.BATON, 399),
            result("slow peer", Role.PEER, 50),
            result("best peer", Role.PEER, 90, 110),
            result("recipe", Role.REFERENCE, 200));

    assertThat(rows.get(0)).contains("4.00x", "4x: met");
    assertThat(rows.get(1)).contains("3.99x", "4x: **missed**");
    assertThat(rows.get(4)).contains("2.00x").doesNotContain("4x");
  }

  @Test
  void targetIsNotMetWhenNoPeerRan() {
    assertThat(rows(result("alone", Role.BATON, 400)).get(0)).contains("4x: nothing to compare");
  }

  private static List<String> rows(Result... results) {
    Table table = new Standings(List.of(results)).table(List.of(Target.timesBestPeer(4)));
    return table.toString().lines().skip(2).toList();
  }

  private static Result result(String name, Role role, double... rounds) {
    List<Score> scores =
        DoubleStream.of(rounds).mapToObj(r -> new Score(r, 1, 1, 1, 1, 1)).toList();
    return new Result(name, role, Score.median(scores));
  }
}
