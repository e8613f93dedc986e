package dev.baton.bench.harness;

import dev.baton.bench.harness.Entrant.Operation;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** A race whose contenders need nothing done between rounds. */
public record Contest(
    String name,
    String description,
    Site site,
    boolean virtual,
    List<Runner> runners,
    List<Target> targets)
    implements Workload {
  private record Ready(String name, Role role, boolean virtual, List<Operation> prepare)
      implements Entrant {}

  public Contest(String name, String description, List<Runner> runners, List<Target> targets) {
    this(name, description, Site.NEAR, false, runners, targets);
  }

  @Override
  public List<String> contenders() {
    return runners.stream().map(Runner::name).toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    try (Resources open = new Resources()) {
      URI uri = site.open(rig, open);
      List<Entrant> entrants = new ArrayList<>();
      for (Runner runner : runners) {
        if (plan.includes(runner.name())) {
          entrants.add(
              new Ready(runner.name(), runner.role(), virtual, runner.setup().threads(uri, open)));
        }
      }
      return new Standings(Race.run(rig, plan, entrants)).table(targets);
    }
  }
}
