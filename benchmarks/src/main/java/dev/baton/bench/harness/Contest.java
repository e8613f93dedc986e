package dev.baton.bench.harness;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** A race whose contenders need nothing done between rounds. */
public record Contest(String name, String description, List<Runner> runners, List<Target> targets)
    implements Workload {
  private record Ready(String name, Role role, List<Operation> prepare) implements Entrant {}

  @Override
  public List<String> contenders() {
    return runners.stream().map(Runner::name).toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    try (Resources open = new Resources()) {
      URI uri = Site.NEAR.open(rig, open);
      List<Entrant> entrants = new ArrayList<>();
      for (Runner runner : runners) {
        if (plan.includes(runner.name())) {
          entrants.add(new Ready(runner.name(), runner.role(), runner.setup().threads(uri, open)));
        }
      }
      return new Standings(Race.run(rig, plan, entrants)).table(targets);
    }
  }
}
