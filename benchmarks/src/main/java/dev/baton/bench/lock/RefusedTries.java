package dev.baton.bench.lock;

import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Entrant;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Race;
import dev.baton.bench.harness.Redissons;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Site;
import dev.baton.bench.harness.Springs;
import dev.baton.bench.harness.Standings;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.lock.DistributedLock;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.springframework.integration.redis.util.RedisLockRegistry;

/** One thread tries a lock that another client holds. */
final class RefusedTries implements Workload {
  private record Trying(String name, Role role, BooleanSupplier tryLock) implements Entrant {
    @Override
    public List<Operation> prepare() {
      return List.of(
          tally -> {
            if (tryLock.getAsBoolean()) {
              throw new IllegalStateException(name + " granted a lock that is held");
            }
            tally.count(1);
          });
    }
  }

  @Override
  public String name() {
    return "refused";
  }

  @Override
  public String description() {
    return "one thread tries a lock that another client holds";
  }

  @Override
  public List<String> contenders() {
    return Stream.concat(Adapter.labels().stream(), Stream.of("redisson", "spring-spin")).toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    try (Resources open = new Resources()) {
      URI uri = Site.NEAR.open(rig, open);
      List<Entrant> entrants = new ArrayList<>();
      for (String name : contenders().stream().filter(plan::includes).toList()) {
        if (!connect(name, uri, open).getAsBoolean()) {
          throw new IllegalStateException(name + " refused a free lock");
        }
        entrants.add(
            new Trying(
                name, name.startsWith("baton") ? Role.BATON : Role.PEER, connect(name, uri, open)));
      }
      return new Standings(Race.run(rig, plan, entrants)).table(List.of(Target.timesBestPeer(1)));
    }
  }

  private static BooleanSupplier connect(String name, URI uri, Resources open) {
    for (Adapter adapter : Adapter.values()) {
      if (adapter.label.equals(name)) {
        DistributedLock lock = open.add(adapter.connect(uri.toString())).lock(name);
        return () -> lock.tryAcquire().isPresent();
      }
    }
    if (name.equals("redisson")) {
      return Redissons.connect(uri, open).getLock(name)::tryLock;
    }
    var registry = new RedisLockRegistry(Springs.connect(uri, open), name, Duration.ofMinutes(10));
    open.onClose(registry::destroy);
    return registry.obtain(name)::tryLock;
  }
}
