package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.LockTimeoutException;
import dev.baton.lock.Lease;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;

class WebTest extends AppTest {
  @RestController
  static class Api {
    @GetMapping("/code")
    @RateLimited(value = "1/10s", key = "{user}")
    public String code(String user) {
      return "sent";
    }

    @GetMapping("/mono")
    @RateLimited(value = "1/10s", key = "{user}")
    public Mono<String> mono(String user) {
      return Mono.just("sent");
    }

    @GetMapping("/patient")
    @WithLock(value = "sku", waitFor = "1h")
    public String patient() {
      return "bought";
    }

    @GetMapping("/buy")
    @WithLock(value = "sku", waitFor = "0s")
    public Mono<String> buy() {
      return Mono.just("bought");
    }
  }

  @RestControllerAdvice
  static class OwnHandler {
    @ExceptionHandler(LockTimeoutException.class)
    @ResponseStatus(HttpStatus.LOCKED)
    public String busy() {
      return "ours";
    }
  }

  private final HttpClient http = HttpClient.newHttpClient();
  private String base;

  @ParameterizedTest
  @ValueSource(strings = {"servlet", "reactive"})
  void refusalsBecomeProblemsThatGiveNothingAway(String stack) throws Exception {
    serve(stack, Api.class);
    for (String path : List.of("/code?user=", "/mono?user=")) {
      assertThat(get(path + 1).body()).isEqualTo("sent");
      HttpResponse<String> refused = get(path + 1);
      assertProblem(refused, 429);
      assertThat(refused.headers().firstValueAsLong("Retry-After").orElseThrow())
          .isBetween(5L, 10L);
      assertThat(get(path + 2).statusCode()).isEqualTo(200);
    }
    try (Lease held = rival().lock("sku").acquire(LONG)) {
      assertProblem(get("/buy"), 409);
      held.ensureHeld();
    }
    redis.kill();
    assertProblem(get("/buy"), 503);
  }

  @ParameterizedTest
  @ValueSource(strings = {"servlet", "reactive"})
  void theApplicationsOwnHandlerWins(String stack) throws Exception {
    serve(stack, Api.class, OwnHandler.class);
    try (Lease held = rival().lock("sku").acquire(LONG)) {
      assertThat(get("/buy").statusCode()).isEqualTo(423);
      held.ensureHeld();
    }
  }

  private void serve(String stack, Class<?>... beans) {
    var app = start(List.of("spring.main.web-application-type=" + stack), beans);
    base = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
  }

  private HttpResponse<String> get(String path) throws Exception {
    return http.send(
        HttpRequest.newBuilder(URI.create(base + path)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static void assertProblem(HttpResponse<String> response, int status) {
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(response.body())
        .contains("\"status\":" + status)
        .doesNotContain("rival-host", "127.0.0.1", "pid");
  }

  @Test
  void anOutageThatIsOlderThanItsLimitGivesA503AtOnceAndSaysWhenToRetry() throws Exception {
    var app =
        start(
            List.of("spring.main.web-application-type=servlet", "baton.wait-for-redis=300ms"),
            Api.class);
    base = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
    redis.kill();
    long startNanos = System.nanoTime();
    for (int request = 0; request < 40; request++) {
      HttpResponse<String> refused = get(request % 2 == 0 ? "/patient" : "/code?user=1");
      assertProblem(refused, 503);
      assertThat(refused.headers().firstValue("Retry-After")).hasValue("1");
    }
    assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
        .as("less than the limit for each")
        .isLessThan(Duration.ofMillis(300).multipliedBy(40));
  }

  @Test
  void theFallbackForLimitsAppliesFromAColdStart() {
    redis.kill();
    assertThat(start(Api.class, "baton.limits-when-unavailable=allow").code("1")).isEqualTo("sent");
  }
}
