package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.Scenario;
import dev.baton.lock.Lease;
import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.RedisServer;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds after every way in which one server can lose its table, or seem to have kept it. */
@ParameterizedClass(name = "{0} after {1}")
@MethodSource("setups")
class RecoveryTest extends Scenario {
  enum Loss {
    EMPTY_RESTART,
    RESTART_FROM_SNAPSHOT,
    RESTART_FROM_AOF,
    TWO_RESTARTS,
    FLUSH,
    ALLKEYS_LRU,
    ALLKEYS_LFU,
    ALLKEYS_RANDOM
  }

  @Parameter(0)
  private Adapter adapter;

  @Parameter(1)
  private Loss loss;

  private RedisServer redis;

  static Stream<Arguments> setups() {
    return Stream.of(Loss.values())
        .flatMap(loss -> Stream.of(Adapter.values()).map(each -> Arguments.of(each, loss)));
  }

  @Override
  protected Adapter adapter() {
    return adapter;
  }

  @Override
  protected Deployment deploy() {
    redis = RedisServer.start("--appendonly", loss == Loss.RESTART_FROM_AOF ? "yes" : "no");
    return new Deployment.Single(redis);
  }

  @Test
  void liveHolderKeepsItsLockAndItsWaiterCarriesOn() throws Exception {
    foundNamespace();
    Baton rival = connectWithRecovery(ROOMY_LEASE);
    Lease held = takeLock(connectWithRecovery(ROOMY_LEASE));
    CompletableFuture<Lease> waiter = enqueue(rival.lock(NAME));
    forget();
    assertKeptThenHandedOver(held, waiter, LEASE);
  }

  @Test
  void recoveryEndsOnceEveryClientIsBack() throws Exception {
    assertResumesWithoutALease(this::forget);
  }

  @Test
  void holderThatCannotComeBackHasGivenUpBeforeANewcomerEnters() throws Exception {
    foundNamespace();
    FaultProxy network = closeLater(FaultProxy.to(redis.port()));
    Lease held = takeLock(open(withRecovery(network.uri(), LEASE)));
    network.refuse();
    forget();
    assertGivenUpBeforeEntry(held, connectWithRecovery(LEASE).lock(NAME));
  }

  private Lease takeLock(Baton baton) throws InterruptedException {
    if (loss == Loss.RESTART_FROM_SNAPSHOT) {
      redis.command("SAVE");
    }
    return baton.lock(NAME).acquire(LONG);
  }

  private void forget() {
    switch (loss) {
      case EMPTY_RESTART, RESTART_FROM_SNAPSHOT, RESTART_FROM_AOF -> redis.restart();
      case TWO_RESTARTS -> {
        redis.restart();
        redis.restart();
      }
      case FLUSH -> redis.command("FLUSHALL");
      case ALLKEYS_LRU, ALLKEYS_LFU, ALLKEYS_RANDOM -> evict();
    }
  }

  private void evict() {
    String policy = loss.name().toLowerCase(Locale.ROOT).replace('_', '-');
    redis.command("CONFIG", "SET", "maxmemory-policy", policy);
    redis.command("CONFIG", "SET", "maxmemory", "1");
    eventually().untilAsserted(() -> assertThat(redis.info("evicted_keys")).isNotEqualTo("0"));
    redis.command("CONFIG", "SET", "maxmemory", "0");
  }
}
