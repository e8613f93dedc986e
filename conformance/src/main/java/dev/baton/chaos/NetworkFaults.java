package dev.baton.chaos;

import dev.baton.testkit.FaultProxy;
import java.util.List;
import java.util.function.Consumer;

/** What can go wrong between workers and Redis. */
final class NetworkFaults {
  private final List<FaultProxy> links;

  private NetworkFaults(List<FaultProxy> links) {
    this.links = links;
  }

  /** Each fault strikes one of {@code links}. */
  static List<Fault> on(List<FaultProxy> links) {
    return new NetworkFaults(links).all();
  }

  private List<Fault> all() {
    return List.of(
        fault("link partitioned", FaultProxy::silence),
        fault("connections cut", FaultProxy::cut),
        fault(
            "replies lost",
            link -> {
              link.dropReplies();
              link.dropMessages();
            }),
        new Fault(
            "replies delayed",
            random -> {
              FaultProxy link = Fault.pick(links, random);
              link.delay(Plan.LEASE.multipliedBy(random.nextInt(1, 30)).dividedBy(100));
              return link::heal;
            }),
        fault("requests repeated", FaultProxy::retryRequests),
        new Fault(
            "requests delivered late",
            random -> {
              FaultProxy link = Fault.pick(links, random);
              link.holdRequests();
              return () -> {
                link.heal();
                link.deliverLate();
              };
            }));
  }

  private Fault fault(String kind, Consumer<FaultProxy> harm) {
    return new Fault(
        kind,
        random -> {
          FaultProxy link = Fault.pick(links, random);
          harm.accept(link);
          return link::heal;
        });
  }
}
