package dev.baton.chaos;

import dev.baton.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Cuts one worker off from servers that the other workers still reach. */
final class PartitionFaults {
  private PartitionFaults() {}

  static List<Fault> on(Deployment deployment) {
    Fault fromAll =
        new Fault(
            "worker partitioned from all servers",
            random -> silence(proxiesOfOneWorker(deployment, random)));
    Fault fromSome =
        new Fault(
            "worker partitioned from some servers",
            random -> {
              List<FaultProxy> proxies = proxiesOfOneWorker(deployment, random);
              Collections.shuffle(proxies, random);
              return silence(proxies.subList(0, random.nextInt(1, proxies.size())));
            });
    return deployment.proxies(0).size() > 1 ? List.of(fromAll, fromSome) : List.of(fromAll);
  }

  private static List<FaultProxy> proxiesOfOneWorker(Deployment deployment, Random random) {
    return new ArrayList<>(deployment.proxies(random.nextInt(Plan.WORKERS)).values());
  }

  private static Fault.Repair silence(List<FaultProxy> proxies) {
    proxies.forEach(FaultProxy::silence);
    return () -> proxies.forEach(FaultProxy::heal);
  }
}
