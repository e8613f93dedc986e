package dev.baton.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A test that runs on each adapter, against one server which it may tamper with. */
@ParameterizedClass(name = "{0}")
@EnumSource(Adapter.class)
public abstract class SingleServerScenario extends Scenario {
  protected static final String TABLE = NAMESPACE + ":{0}:locks";

  /** How long after its wait a call may take to say that Redis is unavailable. */
  protected static final Duration MARGIN = Duration.ofSeconds(2);

  /** A lease, and time for a busy machine to run the waiter. Well short of a second lease. */
  protected static final Duration ABOUT_ONE_LEASE = LEASE.plusMillis(750);

  @Parameter private Adapter adapter;

  @Override
  protected final Adapter adapter() {
    return adapter;
  }

  @Override
  protected Deployment deploy() {
    return Topology.SINGLE_SERVER.deploy();
  }

  protected final RedisServer redis() {
    return deployment().primaries().get(0);
  }

  protected final FaultProxy newNetwork() {
    return closeLater(FaultProxy.to(redis().port()));
  }

  protected final Baton connect(FaultProxy network) {
    return open(builder(network.uri()));
  }

  protected final Baton connect(FaultProxy network, Duration lease) {
    return open(builder(network.uri()).lease(lease));
  }

  /** A client that is cut off, so that the next recovery lasts its lease. */
  protected final void addAbsentClient(Duration lease) {
    FaultProxy network = newNetwork();
    open(withRecovery(network.uri(), lease).label("absent"));
    network.refuse();
  }

  /** The server's URI with {@code user:password} in it. */
  protected final String uriWith(String login) {
    return signedIn(redis().uri(), login);
  }

  /** A number from the server's INFO. */
  protected final long statistic(String name) {
    return Long.parseLong(redis().info(name));
  }

  protected final void awaitSubscribers(int count) {
    eventually()
        .untilAsserted(
            () -> assertThat(redis().list("PUBSUB", "CHANNELS", "*:inbox:*")).hasSize(count));
  }
}
