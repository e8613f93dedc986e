package dev.baton.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.exceptions.JedisConnectionException;

class FaultProxyTest {
  private static final String COUNT = "return redis.call('INCR', 'count')";

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final FaultProxy proxy = FaultProxy.to(redis.port());
  @AutoClose private final Jedis client = connect();

  @Test
  void silenceHoldsTrafficUntilHealed() {
    proxy.silence();
    assertCountGetsNoReply();
    assertThat(redis.command("GET", "count")).isEmpty();
    proxy.heal();
    await().until(() -> redis.command("GET", "count").equals("1"));
  }

  @Test
  void deadConnectionsStayDeadWhileNewOnesWork() {
    proxy.silenceOpenConnections();
    proxy.heal();
    assertCountGetsNoReply();
    assertThat(countOnNewConnection()).isEqualTo(1L);
  }

  @Test
  void refusesUntilHealed() {
    proxy.refuse();
    assertCountGetsNoReply();
    assertThatThrownBy(() -> Loopback.connect(proxy.port())).isInstanceOf(ConnectException.class);
    proxy.heal();
    assertThat(countOnNewConnection()).isEqualTo(1L);
  }

  @Test
  void healsWhileOtherThreadsStartProcesses() {
    CompletableFuture<Void> starting =
        CompletableFuture.runAsync(() -> IntStream.range(0, 50).forEach(i -> Programs.run("true")));
    while (!starting.isDone()) {
      proxy.refuse();
      proxy.heal();
    }
    starting.join();
    assertThat(countOnNewConnection()).isEqualTo(1L);
  }

  @Test
  void requestRunsThoughItsReplyIsDropped() {
    proxy.dropReplies();
    assertCountGetsNoReply();
    await().until(() -> redis.command("GET", "count").equals("1"));
  }

  @Test
  void duplicateRunsTwiceAndIsAnsweredOnce() {
    proxy.duplicateRequests();
    assertThat(client.eval(COUNT)).isEqualTo(1L);
    assertThat(client.eval(COUNT)).isEqualTo(3L);
    assertThat(proxy.scriptCalls()).isEqualTo(2);
  }

  @Test
  void everyOtherRequestIsAnsweredByItsRetry() {
    proxy.retryRequests();
    assertThat(List.of(client.eval(COUNT), client.eval(COUNT), client.eval(COUNT)))
        .containsExactly(2L, 3L, 5L);
  }

  @Test
  void heldRequestRunsOnlyWhenDelivered() {
    proxy.holdRequests();
    assertCountGetsNoReply();
    await().until(() -> proxy.scriptCalls() == 1);
    proxy.heal();
    assertThat(countOnNewConnection()).isEqualTo(1L);
    assertThat(proxy.deliverLate()).isEqualTo(1);
    assertThat(redis.command("GET", "count")).isEqualTo("2");
  }

  @Test
  void copyRunsAgainInItsOwnDatabase() {
    client.select(3);
    proxy.copyRequests();
    client.eval(COUNT);
    proxy.deliverLate();
    assertThat(client.get("count")).isEqualTo("2");
  }

  @Test
  void dropsMessagesAndNothingElse() {
    Connection subscriber = client.getConnection();
    proxy.dropMessages();
    subscriber.sendCommand(Protocol.Command.SUBSCRIBE, "news");
    subscriber.getOne();
    assertThat(redis.command("PUBLISH", "news", "lost")).isEqualTo("1");
    subscriber.sendCommand(Protocol.Command.PING, "alive");
    assertThat(subscriber.getMultiBulkReply()).isEqualTo(List.of("pong", "alive"));
  }

  @Test
  void delayAppliesInBothDirections() {
    proxy.delay(Duration.ofMillis(50));
    long beganNanos = System.nanoTime();
    client.ping();
    assertThat(Duration.ofNanos(System.nanoTime() - beganNanos))
        .isGreaterThanOrEqualTo(Duration.ofMillis(100));
  }

  @Test
  void newConnectionsFollowTheTarget() {
    try (RedisServer other = RedisServer.start()) {
      other.command("SET", "count", "41");
      proxy.retarget(other.port());
      assertThat(countOnNewConnection()).isEqualTo(42L);
      assertThat(client.eval(COUNT)).isEqualTo(1L);
    }
  }

  @Test
  void openConnectionIsSwitchedWithItsDatabaseAndTheRepliesThatItIsOwed() {
    try (RedisServer other = RedisServer.start()) {
      client.select(3);
      Connection connection = client.getConnection();
      connection.sendCommand(Protocol.Command.BLPOP, "nothing", "0.3");
      connection.getMany(0); // flushes
      await().until(() -> redis.info("blocked_clients").equals("1"));
      proxy.switchOpenConnections(other.port());
      redis.kill();
      assertThat(connection.getOne()).isNull();
      assertThat(client.eval(COUNT)).isEqualTo(1L);
      assertThat(other.info("db3")).startsWith("keys=1,");
      assertThat(countOnNewConnection()).isEqualTo(1L);
    }
  }

  @Test
  void subscriptionsFollowASwitch() {
    try (RedisServer other = RedisServer.start()) {
      Connection subscriber = client.getConnection();
      subscriber.sendCommand(Protocol.Command.SUBSCRIBE, "news", "sport");
      subscriber.getMany(2);
      proxy.switchOpenConnections(other.port());
      assertThat(other.command("PUBLISH", "sport", "goal")).isEqualTo("1");
      assertThat(subscriber.getMultiBulkReply()).containsExactly("message", "sport", "goal");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"RESP2", "RESP3"})
  void editsInfoAndNothingElse(RedisProtocol protocol) {
    proxy.editInfo(text -> text.replaceAll("run_id:\\w+", "run_id:0"));
    proxy.heal();
    var config = DefaultJedisClientConfig.builder().protocol(protocol).build();
    try (Jedis jedis = new Jedis(Loopback.HOST, proxy.port(), config)) {
      assertThat(jedis.info("server")).startsWith("# Server").contains("\r\nrun_id:0\r\n");
      assertThat(jedis.echo("run_id:1")).isEqualTo("run_id:1");
    }
  }

  private Jedis connect() {
    Jedis jedis = new Jedis(Loopback.HOST, proxy.port());
    jedis.ping();
    return jedis;
  }

  private Object countOnNewConnection() {
    try (Jedis fresh = connect()) {
      return fresh.eval(COUNT);
    }
  }

  private void assertCountGetsNoReply() {
    client.getConnection().setSoTimeout(200);
    assertThatThrownBy(() -> client.eval(COUNT)).isInstanceOf(JedisConnectionException.class);
  }
}
