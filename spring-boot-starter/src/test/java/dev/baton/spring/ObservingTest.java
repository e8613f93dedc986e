package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.Baton;
import dev.baton.lock.Lease;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;

class ObservingTest extends AppTest {
  static class Stock {
    @WithLock("sku:{sku}")
    public void sell(int sku) {}
  }

  @Test
  void metersAreTaggedByTemplateAndStayBounded() {
    var app = start(List.of(), Stock.class);
    for (int i = 0; i < 150; i++) {
      app.getBean(Stock.class).sell(i);
      assertThat(isFree(app.getBean(Baton.class).lock("order:" + i))).isTrue();
    }
    MeterRegistry meters = app.getBean(MeterRegistry.class);
    assertThat(meters.get("baton.lock.wait").tag("name", "sku:{sku}").timer().count())
        .isEqualTo(150);
    assertThat(meters.get("baton.lock.hold").tag("name", "other").timer().count()).isEqualTo(50);
    assertThat(meters.get("baton.lock.hold").timers()).hasSize(102);
  }

  @Test
  void theActuatorShowsHoldersAndAnOutage() throws Exception {
    var app =
        start(
            List.of(
                "spring.main.web-application-type=servlet",
                "management.endpoints.web.exposure.include=health,baton",
                "management.endpoint.health.show-details=always",
                "baton.lease=3s"));
    try (Lease lease = rival().lock("sku:1").acquire(LONG)) {
      assertThat(get(app, "baton"))
          .contains("sku:1", "rival-host", "\"token\":\"" + lease.token() + "\"");
    }
    assertThat(get(app, "health/baton")).contains("UP", "CONNECTED");
    redis.close();
    await()
        .atMost(LONG)
        .untilAsserted(() -> assertThat(get(app, "health/baton")).contains("DOWN", "UNAVAILABLE"));
  }

  private static String get(ApplicationContext app, String path) throws Exception {
    String port = app.getEnvironment().getProperty("local.server.port");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path))
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }
}
