package dev.baton.conformance.topologies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.Scenario;
import dev.baton.conformance.Topology;
import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import dev.baton.lock.Lease;
import dev.baton.redis.Connector;
import dev.baton.testkit.RedisSentinels;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.HostAndPort;

/** Ways into Sentinel and Cluster other than a correct URI. */
class ConnectingTest {
  abstract static class Shared extends Scenario {
    @Override
    protected Adapter adapter() {
      return Adapter.JEDIS;
    }

    @ParameterizedTest
    @EnumSource
    void replicasAreRefusedWhereAMajorityCanBeAsked(Adapter adapter) {
      assertRefused(builder(adapter.connector(deployment().uri())).replicas(1), "replicas()");
    }

    /** With names enough for every shard, against a client that came by a URI. */
    void assertWorks(Connector connector) throws Exception {
      Baton baton = open(builder(connector));
      Baton rival = connect();
      List<String> names = IntStream.range(0, 64).mapToObj(i -> "name-" + i).toList();
      for (String name : names) {
        try (Lease held = baton.lock(name).acquire(LONG)) {
          assertBusy(rival.lock(name));
          held.ensureHeld();
        }
      }
      assertHandsOver(rival, baton);
      baton.close();
    }

    void assertRefused(Baton.Builder builder, String advice) {
      assertThatThrownBy(() -> open(builder))
          .isExactlyInstanceOf(BatonException.class)
          .hasMessageContaining(advice);
    }
  }

  @Nested
  class ToSentinels extends Shared {
    @Override
    protected Deployment deploy() {
      return Topology.SENTINEL.deploy();
    }

    @Test
    void ownLettuceClientWorksAndStaysOpen() throws Exception {
      RedisURI uri = RedisURI.create(deployment().uri());
      var client = closeLater(io.lettuce.core.RedisClient.create(uri));
      assertWorks(LettuceConnector.on(client, uri));
      assertThat(client.connect().sync().ping()).isEqualTo("PONG");
    }

    @ParameterizedTest
    @EnumSource
    void unknownPrimaryIsNamed(Adapter adapter) {
      String uri = deployment().uri().replace("=" + RedisSentinels.MASTER, "=other");
      assertRefused(builder(adapter.connector(uri)), "\"other\"");
    }

    @ParameterizedTest
    @EnumSource
    void sentinelInAPlainUriIsToldApart(Adapter adapter) {
      String uri = deployment().uri().replace("-sentinel", "").replaceAll(",.*", "");
      assertRefused(builder(adapter.connector(uri)), "redis-sentinel://");
    }
  }

  @Nested
  class ToACluster extends Shared {
    @Override
    protected Deployment deploy() {
      return Topology.CLUSTER.deploy();
    }

    @Test
    void ownJedisClientWorksAndStaysOpen() throws Exception {
      var client = closeLater(redis.clients.jedis.RedisClusterClient.create(Set.of(node())));
      assertWorks(JedisConnector.on(client));
      assertThat(client.exists("absent")).isFalse();
    }

    @Test
    void ownLettuceClientWorksAndStaysOpen() throws Exception {
      var client =
          closeLater(io.lettuce.core.cluster.RedisClusterClient.create(deployment().uri()));
      assertWorks(LettuceConnector.on(client));
      assertThat(client.connect().sync().exists("absent")).isZero();
    }

    @Test
    void ownJedisClientForOneNodeIsRefused() {
      var client = closeLater(redis.clients.jedis.RedisClient.create(node()));
      assertRefused(builder(JedisConnector.on(client)), "Cluster client");
    }

    private HostAndPort node() {
      return new HostAndPort("127.0.0.1", deployment().primaries().get(0).port());
    }
  }
}
