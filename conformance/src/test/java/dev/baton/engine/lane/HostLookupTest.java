package dev.baton.engine.lane;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.jedis.JedisConnector;
import dev.baton.redis.Address;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.RedisClient;

/** In a JVM of its own, whose name service is a file and whose DNS cache is as it comes. */
class HostLookupTest {
  @Test
  void aNameThatMovesIsFollowedWhileTheJvmStillHasItsOldAddress(@TempDir Path directory)
      throws Exception {
    Path hosts = directory.resolve("hosts");
    try (ChildJvm jvm =
        ChildJvm.start(List.of("-Djdk.net.hosts.file=" + hosts), Main.class, hosts.toString())) {
      assertThat(jvm.readLine(ofSeconds(30))).isEqualTo("127.0.0.1 127.0.0.1");
      assertThat(jvm.readLine(ofSeconds(30))).isEqualTo("127.0.0.1 127.0.0.2");
    }
  }

  @Test
  void anOwnJedisClientDisclosesTheNameThatItDials() throws IOException {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create("localhost", server.port());
        Link link = Link.open(JedisConnector.on(client), Address.UNDISCLOSED, ofSeconds(5))) {
      assertThat(link.dialled()).isEqualTo(new Address("localhost", server.port()));
    }
  }

  static final class Main {
    private static final String HOST = "db.test";

    public static void main(String[] arguments) throws IOException {
      HostLookup lookup = new HostLookup(new Address(HOST, 6379));
      for (String address : List.of("127.0.0.1", "127.0.0.2")) {
        Files.writeString(Path.of(arguments[0]), address + " " + allSpellings(HOST) + "\n");
        System.out.println(addressOf(HOST) + " " + addressOf(lookup.now().host()));
      }
    }

    /** Unlike DNS and the system's hosts file, the JVM's own file minds the case of letters. */
    private static String allSpellings(String host) {
      Stream<String> spellings = Stream.of("");
      for (String letter : host.split("", -1)) {
        spellings =
            spellings.flatMap(
                start -> Stream.of(start + letter, start + letter.toUpperCase(Locale.ROOT)));
      }
      return spellings.distinct().collect(Collectors.joining(" "));
    }

    private static String addressOf(String host) throws IOException {
      return InetAddress.getByName(host).getHostAddress();
    }
  }
}
