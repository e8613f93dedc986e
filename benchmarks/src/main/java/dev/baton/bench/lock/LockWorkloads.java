package dev.baton.bench.lock;

import static dev.baton.bench.harness.Target.aheadOfReference;
import static dev.baton.bench.harness.Target.nobodyStarved;
import static dev.baton.bench.harness.Target.percentOfLimit;
import static dev.baton.bench.harness.Target.tenthOfBestPeersWait;
import static dev.baton.bench.harness.Target.timesBestPeer;

import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Site;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.bench.lock.Load.Work;
import java.util.List;

/** The lock's workloads, with their targets. */
public final class LockWorkloads {
  private static final Load SALE = new Load(2, 32, Work.SELL);
  private static final Load SPREAD = new Load(1, 64, Work.SPREAD);

  private LockWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        near(
            "sale",
            "2 clients x 32 threads, one name, GET and SET inside",
            SALE,
            timesBestPeer(4),
            tenthOfBestPeersWait()),
        near(
            "hot",
            "2 clients x 32 threads, one name, nothing inside",
            new Load(2, 32, Work.CONTEND),
            timesBestPeer(15)),
        near(
            "spread",
            "64 threads, each on its own names",
            SPREAD,
            timesBestPeer(2),
            aheadOfReference("the recipe")),
        near(
            "relay",
            "4 clients x 1 thread, one name, GET and SET inside",
            new Load(4, 1, Work.SELL),
            timesBestPeer(1.3),
            nobodyStarved()),
        near(
            "solo",
            "one thread, nothing inside",
            new Load(1, 1, Work.CONTEND),
            timesBestPeer(1.1).onlyFor(Adapter.JEDIS.label)),
        far("sale", SALE, percentOfLimit(85)),
        far("spread", SPREAD, timesBestPeer(1.8)),
        onCluster("sale", SALE, timesBestPeer(4)),
        onCluster("spread", SPREAD, timesBestPeer(2)),
        new HeldLocks(),
        new LongQueue(),
        new ManyNames());
  }

  private static Workload near(String name, String description, Load load, Target... targets) {
    return new LockRace(name, description, load, Site.NEAR, List.of(targets));
  }

  private static Workload onCluster(String name, Load load, Target target) {
    return new LockRace(
        name + "-cluster",
        name + " with the locks on a Cluster",
        load,
        Site.CLUSTER,
        List.of(target));
  }

  private static Workload far(String name, Load load, Target target) {
    return new LockRace(
        name + "-far", name + " across a 0.6 ms round trip", load, Site.FAR, List.of(target));
  }
}
