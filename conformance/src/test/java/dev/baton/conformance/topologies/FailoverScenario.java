package dev.baton.conformance.topologies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.Scenario;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds wherever a replica can take over. None does so until a test has it happen. */
@ParameterizedClass(name = "{0}")
@EnumSource(Adapter.class)
abstract class FailoverScenario<R extends ReplicatedRedis> extends Scenario {
  /** Long enough for a recovery to end, and for a holder that was not renewed to expire. */
  static final Duration PAST_RECOVERY = ROOMY_LEASE.plusMillis(1500);

  @Parameter private Adapter adapter;

  R redis;

  abstract R start();

  /** The primary that has the lock {@link #NAME}. */
  abstract RedisServer primary();

  /** Kills the primary, and sets its replacement in motion. */
  abstract void crash(RedisServer primary);

  @Override
  protected final Adapter adapter() {
    return adapter;
  }

  @Override
  protected final Deployment deploy() {
    redis = start();
    return new Deployment.Own(redis);
  }

  @Test
  void holderAndWaiterFollowAFailover() throws Exception {
    foundNamespace();
    Lease held = connectWithRecovery(ROOMY_LEASE).lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connectWithRecovery(ROOMY_LEASE).lock(NAME));
    redis.failOver(primary());
    assertKeptThenHandedOver(held, waiter, PAST_RECOVERY);
  }

  @Test
  void recoveryEndsOnceEveryClientHasFollowed() throws Exception {
    assertResumesWithoutALease(() -> redis.failOver(primary()));
  }

  @Test
  void holdThatThePromotedReplicaNeverSawKeepsANewcomerOut() throws Exception {
    foundNamespace();
    Baton baton = connectWithRecovery(ROOMY_LEASE);
    redis.isolate(primary());
    Lease held = baton.lock(NAME).acquire(LONG);
    redis.failOver(primary());
    DistributedLock newcomer = connectWithRecovery(ROOMY_LEASE).lock(NAME);
    assertKeptThenHandedOver(held, newcomer.acquireAsync(LONG), LEASE);
  }

  /** Whether the hold lasts depends on how long the election takes. */
  @Test
  void crashOfThePrimaryLetsNobodyInBesideTheHolder() throws Exception {
    foundNamespace();
    Lease held = connectWithRecovery(ROOMY_LEASE).lock(NAME).acquire(LONG);
    DistributedLock rival = connectWithRecovery(ROOMY_LEASE).lock(NAME);
    RedisServer old = primary();
    crash(old);
    CompletableFuture<Lease> waiter = rival.acquireAsync(LONG.multipliedBy(2));
    CompletableFuture<Boolean> overlap = waiter.thenApply(next -> held.isHeld());
    eventually().atMost(LONG).until(() -> !primary().equals(old));
    throughout(PAST_RECOVERY, () -> assertThat(overlap.getNow(false)).isFalse());
    resultOf(held.closeAsync().exceptionally(lost -> null));
    try (Lease next = resultOf(waiter)) {
      assertThat(resultOf(overlap)).isFalse();
      assertThat(next.token()).isGreaterThan(held.token());
    }
  }

  @Test
  void frozenOrDeadReplicasCostNobodyALock() throws Exception {
    foundNamespace();
    Lease held = connectWithRecovery(ROOMY_LEASE).lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connectWithRecovery(ROOMY_LEASE).lock(NAME));
    List<RedisServer> replicas = redis.replicas();
    replicas.forEach(RedisServer::freeze);
    throughout(ROOMY_LEASE, held::ensureHeld);
    replicas.forEach(RedisServer::kill);
    assertKeptThenHandedOver(held, waiter, ROOMY_LEASE);
  }

  /** Sets the rights of the user {@code app:secret}, which is how a test cuts one client off. */
  static void allow(List<RedisServer> servers, String rules) {
    for (RedisServer server : servers) {
      server.command(("ACL SETUSER app on >secret " + rules).split(" "));
    }
  }
}
