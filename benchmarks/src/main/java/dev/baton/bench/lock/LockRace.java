package dev.baton.bench.lock;

import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Race;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Standings;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.testkit.FaultProxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/**
 * Every lock library under one load.
 *
 * @param roundTrip what a proxy adds to each round trip, or zero for no proxy
 */
record LockRace(
    String name, String description, Load load, Duration roundTrip, List<Target> targets)
    implements Workload {

  @Override
  public List<String> contenders() {
    return Contender.ALL.stream().map(Contender::name).toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    try (Resources open = new Resources()) {
      URI uri = URI.create(roundTrip.isZero() ? rig.server().uri() : distantUri(rig, open));
      List<Entrant> entrants = new ArrayList<>();
      for (Contender contender : Contender.ALL) {
        if (plan.includes(contender.name())) {
          entrants.add(new LockEntrant(contender, load, rig, uri, open));
        }
      }
      if (!roundTrip.isZero()) {
        entrants.add(new Limit(open.add(new Jedis(uri)), load.parallelism()));
      }
      return new Standings(Race.run(rig, plan, entrants)).table(targets);
    }
  }

  private String distantUri(Rig rig, Resources open) {
    FaultProxy proxy = open.add(FaultProxy.to(rig.server().port()));
    proxy.delay(roundTrip.dividedBy(2));
    return proxy.uri();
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
