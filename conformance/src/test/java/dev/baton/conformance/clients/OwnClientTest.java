package dev.baton.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Baton;
import dev.baton.RedisUnavailableException;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.Scenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.conformance.Topology;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Baton on the application's client, whose own time-outs are a minute long. */
@ParameterizedClass(name = "{0}")
@EnumSource(OwnClient.Kind.class)
class OwnClientTest extends Scenario {
  @Parameter private OwnClient.Kind kind;

  @Override
  protected Adapter adapter() {
    return kind == OwnClient.Kind.LETTUCE_CLIENT ? Adapter.LETTUCE : Adapter.JEDIS;
  }

  @Override
  protected Deployment deploy() {
    return Topology.SINGLE_SERVER.deploy();
  }

  @Test
  void usesTheClientsUserAndDatabase() throws Exception {
    assertWorksOn(redis(), false);
  }

  @Test
  void usesTheClientsTls() throws Exception {
    assumeTrue(RedisServer.supportsTls(), "this redis-server has no TLS");
    assertWorksOn(closeLater(RedisServer.startWithTls()), true);
  }

  @Test
  void neitherClosesNorReconfiguresTheClient() {
    OwnClient client = clientOf(redis(), redis().port(), false);
    Object settings = client.settings().get();
    Baton baton = open(builder(client.connector().get()));
    assertFree(baton.lock(NAME));
    assertThat(client.ping().get()).isEqualTo("PONG");
    baton.close();
    eventually().untilAsserted(() -> assertThat(client.settings().get()).isEqualTo(settings));
    assertThat(client.ping().get()).isEqualTo("PONG");
    eventually().until(() -> redis().list("PUBSUB", "CHANNELS").isEmpty());
  }

  @Test
  void keepsItsOwnTimeLimitsAndComesBackAfterAnOutage() throws Exception {
    FaultProxy network = closeLater(FaultProxy.to(redis().port()));
    OwnClient client = clientOf(redis(), network.port(), false);
    DistributedLock lock = open(builder(client.connector().get())).lock(NAME);
    network.silence();
    for (int i = 0; i < 2; i++) {
      Stopwatch stopwatch = new Stopwatch();
      assertThatThrownBy(lock::tryAcquire).isInstanceOf(RedisUnavailableException.class);
      assertThat(stopwatch.elapsed()).isLessThan(Duration.ofSeconds(2));
    }
    network.heal();
    lock.acquire(LONG).close();
  }

  private void assertWorksOn(RedisServer server, boolean tls) throws Exception {
    OwnClient client = clientOf(server, server.port(), tls);
    Lease lease = open(builder(client.connector().get())).lock(NAME).acquire(LONG);
    DistributedLock rival = open(builder(client.connector().get())).lock(NAME);
    assertBusy(rival);
    CompletableFuture<Lease> waiter = rival.acquireAsync(LONG);
    eventually().until(() -> server.list("PUBSUB", "CHANNELS", "*:inbox:*").size() == 2);
    lease.close();
    resultOf(waiter).close();
    assertThat(server.command("INFO", "keyspace")).contains("db3:keys=1").doesNotContain("db0");
  }

  private OwnClient clientOf(RedisServer server, int port, boolean tls) {
    server.command(
        "ACL",
        "SETUSER",
        OwnClient.USER,
        "on",
        ">" + OwnClient.PASSWORD,
        "~*",
        "allchannels",
        "+@all");
    server.command("ACL", "SETUSER", "default", "off");
    return closeLater(OwnClient.of(kind, port, tls));
  }

  private RedisServer redis() {
    return deployment().primaries().get(0);
  }
}
