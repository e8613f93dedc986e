package dev.baton.chaos;

import java.util.Locale;
import java.util.stream.Stream;

/** The arrangements of Redis that a run covers. */
enum Topology {
  ENDPOINT,
  SENTINEL,
  CLUSTER;

  static Topology named(String name) {
    return Stream.of(values())
        .filter(topology -> topology.toString().equals(name))
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException("there is no topology \"" + name + "\""));
  }

  Deployment start(boolean ownClocks) {
    return switch (this) {
      case ENDPOINT -> new EndpointDeployment(ownClocks);
      case SENTINEL -> QuorumDeployment.sentinel(ownClocks);
      case CLUSTER -> QuorumDeployment.cluster(ownClocks);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
