package dev.baton.bench.lock;

import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Race;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Site;
import dev.baton.bench.harness.Standings;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/** Every lock library under one load. On a Cluster, that is Baton and Redisson. */
record LockRace(String name, String description, Load load, Site site, List<Target> targets)
    implements Workload {

  @Override
  public List<String> contenders() {
    return Contender.ALL.stream()
        .map(Contender::name)
        .filter(name -> site != Site.CLUSTER || name.matches("(baton|redisson).*"))
        .toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    try (Resources open = new Resources()) {
      URI uri = site.open(rig, open);
      List<Entrant> entrants = new ArrayList<>();
      for (Contender contender : Contender.ALL) {
        if (plan.includes(contender.name()) && contenders().contains(contender.name())) {
          entrants.add(new LockEntrant(contender, load, rig, uri, open));
        }
      }
      if (site == Site.FAR) {
        entrants.add(new Limit(open.add(new Jedis(uri)), load.parallelism()));
      }
      return new Standings(Race.run(rig, plan, entrants)).table(targets);
    }
  }

  /** Two bare round trips: a sale's GET and SET, or an uncontended lock's acquire and release. */
  private record Limit(Jedis redis, int parallelism) implements Entrant {
    @Override
    public String name() {
      return "the link's limit";
    }

    @Override
    public Role role() {
      return Role.LIMIT;
    }

    @Override
    public List<Operation> prepare() {
      return List.of(
          tally -> {
            redis.ping();
            redis.ping();
            tally.count(parallelism);
          });
    }
  }
}
