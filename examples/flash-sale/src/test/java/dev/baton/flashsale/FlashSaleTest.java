package dev.baton.flashsale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(90)
class FlashSaleTest {
  @AfterEach
  void noProcessIsLeft() {
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  void sellsExactlyTheStockUnderTheLock() throws InterruptedException {
    assertThat(demo(0)).endsWith("sold 1000 of 1000, oversold 0");
  }

  @Test
  void oversellsWithoutTheLock() throws InterruptedException {
    assertThat(demo(0, "--no-lock")).containsPattern("sold \\d+ of 1000, oversold [1-9]\\d*$");
  }

  @Test
  void survivorServesEveryBuyerOfAKilledSeller() throws InterruptedException {
    assertThat(demo(0, "--kill-seller", "--items", "300", "--buyers", "300"))
        .contains("died holding the lock", "served 300 buyers")
        .endsWith("sold 300 of 300, oversold 0");
  }

  @Test
  void keepsASaleGoingOnAPageUntilItIsStopped() throws Exception {
    List<ProcessHandle> started;
    try (ChildJvm demo = ChildJvm.start(FlashSale.class, "--ui")) {
      String line = "";
      while (!line.contains("http://")) {
        line = demo.readLine(Duration.ofSeconds(30));
      }
      URL overview = URI.create(line.replaceFirst(".* at ", "") + "api/overview").toURL();
      await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(
              () ->
                  assertThat(overview.openStream())
                      .asString(UTF_8)
                      .contains("\"stock\"", "seller-1", "seller-2"));
      ProcessHandle process = ProcessHandle.of(demo.pid()).orElseThrow();
      started = process.descendants().toList();
      new ProcessBuilder("sh", "-c", "kill " + process.pid()).start().waitFor();
      demo.awaitExit(Duration.ofSeconds(30));
    }
    assertThat(started).isNotEmpty().noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void leavesAGivenRedisAsItFoundIt() throws InterruptedException {
    try (RedisServer redis = RedisServer.start("--requirepass", "sesame")) {
      redis.command("SET", "stock", "7");
      String uri = "redis://:sesame@127.0.0.1:" + redis.port();

      assertThat(demo(0, "--redis", uri, "--items", "50", "--buyers", "20"))
          .doesNotContain("sesame")
          .endsWith("sold 20 of 50, oversold 0");
      assertThat(redis.list("KEYS", "*")).containsExactly("stock");
      assertThat(redis.command("GET", "stock")).isEqualTo("7");
    }
  }

  @Test
  void wrongPasswordIsExplainedAndNotShown() throws InterruptedException {
    try (RedisServer redis = RedisServer.start("--requirepass", "sesame")) {
      assertThat(demo(1, "--redis", "redis://:barley@127.0.0.1:" + redis.port()))
          .contains("WRONGPASS")
          .doesNotContain("barley")
          .hasLineCount(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--items=0, --items must be from 1",
    "--buyers=many, '''many'' is not an int'",
    "--redis=redis://:sesame@, --redis must be",
    "--colour, Unknown option"
  })
  void badArgumentGetsOneLine(String argument, String complaint) throws InterruptedException {
    assertThat(demo(2, argument)).contains(complaint).doesNotContain("sesame").hasLineCount(1);
  }

  private static String demo(int expectedStatus, String... args) throws InterruptedException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, UTF_8);
    int status = FlashSale.run(out, out, args);
    String output = bytes.toString(UTF_8).strip();
    assertThat(status).as(output).isEqualTo(expectedStatus);
    return output;
  }
}
