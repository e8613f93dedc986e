package dev.baton.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

class RedisServerTest {
  @Test
  void restartKeepsThePortAndOnlyWhatWasSaved() {
    try (RedisServer redis = RedisServer.start()) {
      redis.command("SET", "saved", "1");
      redis.command("SAVE");
      redis.command("SET", "unsaved", "1");
      redis.restart();
      assertThat(redis.list("KEYS", "*")).containsExactly("saved");
    }
  }

  @Test
  void staysOnLoopbackWhateverItIsTold() {
    try (RedisServer redis = RedisServer.start("--bind", "127.0.0.2")) {
      assertThat(redis.list("CONFIG", "GET", "bind")).containsExactly("bind", "127.0.0.1");
    }
  }

  @Test
  void commandsNeedNoPasswordThoughClientsDo() {
    try (RedisServer redis = RedisServer.start("--requirepass", "secret");
        Jedis client = new Jedis(Loopback.HOST, redis.port())) {
      assertThat(redis.command("PING")).isEqualTo("PONG");
      assertThatThrownBy(client::ping).hasMessageContaining("NOAUTH");
    }
  }

  @Test
  void frozenServerAnswersOnlyOnceThawed() {
    try (RedisServer redis = RedisServer.start();
        Jedis client = new Jedis(Loopback.HOST, redis.port())) {
      client.ping();
      client.getConnection().setSoTimeout(200);
      redis.freeze();
      assertThatThrownBy(client::ping).isInstanceOf(JedisConnectionException.class);
      redis.thaw();
      assertThat(redis.command("PING")).isEqualTo("PONG");
    }
  }

  @Test
  void badSettingIsReportedInTheServersWords() {
    assertThatThrownBy(() -> RedisServer.start("--no-such-setting", "1"))
        .hasMessageContaining("no-such-setting");
  }

  @Test
  void speaksTlsWithTheTestCertificate() throws IOException {
    assumeTrue(RedisServer.supportsTls(), "this redis-server has no TLS");
    try (RedisServer redis = RedisServer.startWithTls();
        Socket socket =
            TestCertificate.get()
                .sslContext()
                .getSocketFactory()
                .createSocket(Loopback.HOST, redis.port())) {
      socket.getOutputStream().write(new byte[] {'P', 'I', 'N', 'G', '\r', '\n'});
      assertThat(Frame.read(socket.getInputStream()).bytes()).asString().isEqualTo("+PONG\r\n");
    }
  }

  @Test
  void packagedBinaryIsTheLastResort() throws IOException {
    assertThat(RedisBinary.find(Map.of("REDIS_SERVER", "chosen"))).isEqualTo("chosen");
    String packaged = RedisBinary.find(Map.of());
    Programs.run(packaged, "--version");
    assertThat(RedisBinary.find(Map.of("PATH", Path.of(packaged).getParent().toString())))
        .isEqualTo(packaged);
  }

  @Test
  void serverThatWasNeverClosedEndsWithItsJvm() throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(Forgetful.class)) {
      int port = Integer.parseInt(child.readLine(Duration.ofSeconds(30)));
      assertThat(child.awaitExit(Duration.ofSeconds(30))).isZero();
      assertThatThrownBy(() -> Loopback.connect(port)).isInstanceOf(ConnectException.class);
    }
  }

  static final class Forgetful {
    public static void main(String[] args) {
      System.out.println(RedisServer.start().port());
    }
  }
}
