package dev.baton.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.BatonException;
import dev.baton.conformance.Peer;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.testkit.RedisServer;
import dev.baton.testkit.TestCertificate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TlsTest extends SingleServerScenario {
  private static final boolean SUPPORTED = RedisServer.supportsTls();

  private RedisServer server;

  @BeforeEach
  void startServer() {
    assumeTrue(SUPPORTED, "this redis-server has no TLS");
    server = closeLater(RedisServer.startWithTls());
  }

  @Test
  void uriWorksWithTheDefaultTrustStore() throws Exception {
    Peer peer = trustingPeer(server.uri());
    assertThat(peer.greeting()).isEqualTo("connected");
    assertThat(peer.acquire()).isPositive();
    assertThat(server.list("HKEYS", TABLE)).contains("x" + NAME);
    eventually().until(() -> server.list("PUBSUB", "CHANNELS", "*:inbox:*").size() == 1);
  }

  @Test
  void certificateForAnotherHostIsRefused() throws Exception {
    Peer peer = trustingPeer(server.uri().replace("127.0.0.1", "localhost"));
    assertThat(peer.greeting()).contains("Exception", "matching localhost");
    assertThat(server.list("KEYS", "*")).isEmpty();
  }

  @Test
  void certificateThatNobodyVouchesForIsRefused() {
    assertThatThrownBy(() -> open(builder(server.uri())))
        .isInstanceOf(BatonException.class)
        .hasMessageContaining("certif");
    assertThat(server.list("KEYS", "*")).isEmpty();
  }

  private Peer trustingPeer(String uri) throws InterruptedException {
    return closeLater(new Peer(adapter(), uri, TestCertificate.get().jvmOptions()));
  }
}
