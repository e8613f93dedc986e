package dev.baton.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.limit.Decision;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The code on the page about rate limits. */
class LimitSnippetsTest {
  @Test
  void limiters() {
    String userId = "7";
    try (RedisServer server = RedisServer.start();
        Baton baton = Baton.builder().uri(server.uri()).skipRecovery().build()) {
      RateLimiter api = baton.limiter("api", Rate.of(100, Duration.ofMinutes(1)));
      Decision decision = api.tryAcquire(userId);
      RateLimiter sms = baton.limiter("sms", Rate.parse("10/s"), Rate.parse("1000/day"));
      RateLimiter ingest =
          baton.limiter("ingest", LimitOptions.defaults().prepaid(1_000), Rate.parse("500000/s"));

      assertThat(decision.remaining()).isEqualTo(99);
      assertThat(sms.tryAcquire(userId).remaining()).isEqualTo(9);
      assertThat(ingest.tryAcquire(userId).allowed()).isTrue();
    }
  }
}
