package dev.baton.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** What a full heap breaks has to be Baton's doing, so the harness must survive it alone. */
class HeapFillerTest {
  @Test
  void callersRunOutOfMemoryAndCarryOn() throws Exception {
    Plan plan = new Plan(1, List.of(new WithoutBaton()), false, true, false, "heap");
    try (Deployment deployment = Topology.ENDPOINT.start(false);
        Trial trial = new Trial(plan, deployment)) {
      trial.start();

      assertThat(trial.round()).as("the workers carry on").isTrue();

      Verdict verdict = trial.verdict();
      assertThat(verdict.violations()).isEmpty();
      assertThat(verdict.events().get(OutOfMemoryErrors.IN_CALLERS)).isPositive();
      assertThat(verdict.events().get(OutOfMemoryErrors.UNCAUGHT)).isZero();
    }
  }

  static final class WithoutBaton implements Workload {
    @Override
    public void start(Worker worker) {
      Holder holder = new Holder(worker, "name");
      worker.repeat(
          100,
          random -> {
            holder.hold(System.nanoTime(), () -> true, 0);
            random.nextBytes(new byte[16_384]); // Small objects may find a gap in a full heap.
          });
    }

    @Override
    public String success() {
      return Holder.HOLDS;
    }

    @Override
    public List<String> subjects() {
      return List.of("name");
    }

    @Override
    public List<Invariant> invariants() {
      return List.of(LockInvariant.NO_LOST_WRITE);
    }
  }
}
