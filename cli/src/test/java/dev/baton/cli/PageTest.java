package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Baton;
import dev.baton.lock.Lease;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

class PageTest extends Terminals {
  private static final String MARKUP = "<img src=x onerror=\"document.title='run'\">库存";

  private URI page;
  private ChromeDriver browser;

  @BeforeEach
  void serve() throws Exception {
    page =
        URI.create(
            start("exec baton ui --port 0").prints("/\n").out().replaceFirst(".* at ", "").strip());
  }

  @Test
  void answersOnlyReadsUnderItsOwnName() throws IOException {
    assertThat(page.getHost()).isEqualTo("127.0.0.1");
    assertThat(request("GET /", "LocalHost:1")).contains(" 200 ", "default-src 'self'");
    assertThat(request("GET /api/overview", "127.0.0.1")).contains(" 200 ", "\"ready\"");
    assertThat(request("GET /api/overview", "localhost.example"))
        .contains(" 403 ")
        .doesNotContain("ready");
    assertThat(request("POST /api/overview", "localhost")).contains(" 405 ");
    assertThat(request("GET /../Main.class", "localhost")).contains(" 404 ");
    assertThat(request("GET /api/lock", "localhost")).contains(" 400 ", "name must not be empty");
    assertThat(redis.list("KEYS", "*")).isEmpty();
  }

  private String request(String line, String host) throws IOException {
    try (Socket socket = new Socket(page.getHost(), page.getPort())) {
      socket
          .getOutputStream()
          .write(
              (line + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void showsLocksQueuesTimelineAndTheStateOfRedis() throws Exception {
    openBrowser();
    shows("locks", "No locks are in use");

    Duration lease = Duration.ofSeconds(10);
    Baton till = connect("<b>till</b>", redis.uri(), lease);
    Baton web = connect("web", redis.uri(), lease);
    till.lock("sku:1").acquire(LONG);
    Lease held = till.lock(MARKUP).acquire(LONG);
    for (int i = 0; i < 3; i++) {
      var unused = web.lock(MARKUP).acquireAsync(LONG);
    }
    shows("locks", MARKUP, "<b>till</b>", held.token() + "", "web × 3", "sku:1");
    shows("longest", MARKUP, "sku:1");
    shows("clients", "<b>till</b>", "web", "pid " + ProcessHandle.current().pid());

    browser.findElement(By.id("search")).sendKeys("IMG");
    shows("lock-count", "1 of 2");
    eventually()
        .ignoreExceptions()
        .untilAsserted(() -> browser.findElement(By.cssSelector("#locks a")).click());
    shows("chosen", MARKUP, "<b>till</b>");
    shows("timeline", "<b>till</b>"); // It is sampled, and could miss a hold that ends at once.
    held.close();
    shows("timeline", "<b>till</b>", "web");
    assertThat(browser.findElements(By.cssSelector("img, b"))).isEmpty();
    assertThat(browser.getTitle()).isEqualTo("Baton");
    assertThat(
            (List<?>)
                browser.executeScript(
                    "return performance.getEntriesByType('resource').map(r => r.name)"))
        .isNotEmpty()
        .allMatch(address -> address.toString().startsWith(page.toString()));
    photograph("ready");

    till.close();
    web.close();
    redis.kill();
    shows("state", "Redis is down");
    photograph("down");
    redis.restart();
    Thread newcomer =
        new Thread(
            () ->
                assertThatThrownBy(() -> Baton.builder().uri(redis.uri()).lease(LONG).build())
                    .hasMessageContaining("interrupted"));
    newcomer.start();
    closeLater(newcomer::interrupt);
    shows("banner", "Redis is recovering");
    photograph("recovering");
  }

  private void shows(String id, String... texts) {
    eventually()
        .untilAsserted(() -> assertThat(browser.findElement(By.id(id)).getText()).contains(texts));
  }

  private void photograph(String name) throws IOException {
    Files.write(
        Path.of("target", "page-" + name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }

  private void openBrowser() {
    Optional<File> chromium = onPath("chromium");
    Optional<File> driver = onPath("chromedriver");
    assumeTrue(
        System.getenv("CI") != null || (chromium.isPresent() && driver.isPresent()),
        "Chromium is not installed");
    ChromeOptions options = new ChromeOptions().setBinary(chromium.orElseThrow());
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--window-size=1280,900",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--user-data-dir=" + folder.resolve("profile"));
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // It does not start as root otherwise.
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(driver.orElseThrow()).build(),
            options);
    closeLater(browser::quit);
    browser.get(page.toString());
  }

  private static Optional<File> onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(directory -> new File(directory, program))
        .filter(File::canExecute)
        .findFirst();
  }
}
