package dev.baton.conformance.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Baton;
import dev.baton.cache.Codec;
import dev.baton.conformance.Peer;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.Stopwatch;
import dev.baton.limit.Rate;
import dev.baton.lock.Lease;
import dev.baton.observe.Inspector;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** What the release of stored format 1 wrote, and its clients beside this one. */
class FormatOneTest extends SingleServerScenario {
  // What that release answered as it wrote format-1.txt.
  private static final Instant WRITTEN = Instant.parse("2027-01-02T10:40:03Z");
  private static final Instant LAST_RUN = Instant.parse("2027-01-01T03:00:00Z");
  private static final long LAST_INVOICE = 701;
  private static final long LAST_ORDER = 129682648539475L;
  private static final long LAST_TOKEN = 1842059676799002624L;

  @Test
  void everythingStoredSurvivesAndItsHoldersAreWaitedOut() throws Exception {
    load();
    String daily = redis().command("HGET", TABLE, "dreceipts");
    String sequence = redis().command("HGET", TABLE, "qorders");
    Stopwatch stopwatch = new Stopwatch();

    Baton baton = connect(ofSeconds(1));

    assertThat(stopwatch.elapsed()).as("the old clients' lease").isGreaterThan(LEASE);
    assertThat(redis().command("HGET", TABLE, "format")).isEqualTo("2");
    assertThat(redis().command("HGET", TABLE, "dreceipts")).isNotEmpty().isEqualTo(daily);
    assertThat(redis().command("HGET", TABLE, "qorders")).isNotEmpty().isEqualTo(sequence);
    assertThat(baton.counter("invoices", () -> 0).nextId()).isEqualTo(LAST_INVOICE + 1);
    assertThat(baton.sequence("orders").nextId()).isGreaterThan(LAST_ORDER);
    assertThat(baton.runOnce("settle", LAST_RUN, Lease::ensureHeld)).isFalse();
    assertThat(baton.cache("prices", Codec.text(), LONG).get("teapot")).contains("12.50");
    long refilled = Math.max(0, Duration.between(WRITTEN, Instant.now()).toDays() / 366);
    Rate rate = Rate.of(1, Duration.ofDays(366)).withBurst(9);
    assertThat(baton.limiter("api", rate).peek("ann").remaining()).isEqualTo(Math.min(9, refilled));
    baton.lock(NAME).run(BRIEF, lease -> assertThat(lease.token()).isGreaterThan(LAST_TOKEN));
    assertFree(baton.readWriteLock("prices").write());
    assertFree(baton.semaphore("exports", 5).permits(5));
    // The format, header, clock, clients, members, four stored values, and four fields of the one
    // member.
    eventually().untilAsserted(() -> assertThat(deployment().fields()).hasSize(13));
  }

  @Test
  void anInspectorChangesNothingAndSaysWhyItCannotList() throws IOException {
    load();
    try (Inspector inspector = builder().inspect()) {
      assertThatThrownBy(inspector::clients).hasMessageContainingAll("version 1", "migrate");
    }
    assertThat(redis().command("HGET", TABLE, "format")).isEqualTo("1");
    redis().command("FLUSHALL");
  }

  @Test
  void eachMemberSaysWhichFormatsItSpeaks() {
    connect();
    String read =
        "local member = redis.call('HGET', KEYS[1], 'c' .. redis.call('HGET', KEYS[1], 'clients'))"
            + " return { member:byte(50, 51) }";
    assertThat(redis().list("EVAL", read, "1", TABLE)).containsExactly("2", "2");
  }

  @Test
  void aRunningOldClientGivesUpBeforeANewOneEntersAndIsToldWhy(@TempDir Path classes)
      throws Exception {
    Peer old = releasedClient(classes);
    long token = old.acquire();

    try (Lease next = connect(LEASE).lock(NAME).acquire(LONG)) {
      assertThat(old.ask("held?")).isEqualTo("false");
      assertThat(next.token()).isGreaterThan(token);
    }

    assertThat(old.ask("acquire")).contains("format version 2");
  }

  private Peer releasedClient(Path classes) throws InterruptedException {
    String released = System.getenv("BATON_TEST_RELEASED_CLASSES");
    assumeTrue(released != null, "BATON_TEST_RELEASED_CLASSES does not name the release's classes");
    String path = released + File.pathSeparator + System.getProperty("java.class.path");
    // The same source, but Baton was a class in that release, so it is compiled again.
    String source = "src/test/java/" + Peer.class.getName().replace('.', '/') + ".java";
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-nowarn",
                    "-cp",
                    path,
                    "-d",
                    classes.toString(),
                    source))
        .isZero();
    return closeLater(
        new Peer(adapter(), redis().uri(), List.of("-cp", classes + File.pathSeparator + path)));
  }

  private void load() throws IOException {
    HexFormat hex = HexFormat.of();
    try (InputStream in = getClass().getResourceAsStream("/format-1.txt");
        Jedis jedis = new Jedis("127.0.0.1", redis().port())) {
      for (String line : new String(in.readAllBytes(), UTF_8).lines().skip(1).toList()) {
        String[] words = line.split(" ", -1);
        if (words.length == 2) {
          jedis.set(words[0].getBytes(UTF_8), hex.parseHex(words[1]));
        } else {
          jedis.hset(words[0].getBytes(UTF_8), hex.parseHex(words[1]), hex.parseHex(words[2]));
        }
      }
    }
  }
}
