package dev.baton.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs alone, because the promise of progress is a time, and other tests would take the cores. */
@Isolated
class FaultRunTest {
  @Tag("slow")
  @Test
  void aShortRunOnEveryTopologyBreaksNoPromise() throws Exception {
    Map<Topology, Verdict> verdicts =
        FaultRun.run(Options.parse("--seed", "1", "--faults", "9"), line -> {});

    assertThat(verdicts).containsOnlyKeys(Topology.values());
    verdicts.forEach(
        (topology, verdict) -> {
          assertThat(verdict.violations()).as("%s in%n%s", topology, Report.of(verdicts)).isEmpty();
          assertThat(verdict.faults()).isNotEmpty();
          assertThat(verdict.events()).containsKeys(Holder.HOLDS, Holder.WRITES);
        });
  }

  @Test
  void aMistypedOptionIsRefused() {
    assertThatThrownBy(() -> Options.parse("--faults")).hasMessageContaining("takes a number");
    assertThatThrownBy(() -> Options.parse("--fault", "3")).hasMessageContaining("no option");
    assertThatThrownBy(() -> Options.parse("--topology", "ring")).hasMessageContaining("ring");
    assertThatThrownBy(() -> Options.parse("--only")).hasMessageContaining("fault's name");
  }
}
