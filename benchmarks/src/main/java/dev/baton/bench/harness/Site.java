package dev.baton.bench.harness;

import dev.baton.testkit.FaultProxy;
import java.net.URI;
import java.time.Duration;

/** Where Redis is, as the contenders see it. */
public enum Site {
  NEAR,
  /** Behind a proxy that adds 0.6 ms to each round trip. */
  FAR,
  CLUSTER;

  public URI open(Rig rig, Resources open) {
    return URI.create(
        switch (this) {
          case NEAR -> rig.server().uri();
          case FAR -> {
            FaultProxy proxy = open.add(FaultProxy.to(rig.server().port()));
            proxy.delay(Duration.ofNanos(300_000));
            yield proxy.uri();
          }
          case CLUSTER -> rig.cluster().primaries().get(0).uri();
        });
  }
}
