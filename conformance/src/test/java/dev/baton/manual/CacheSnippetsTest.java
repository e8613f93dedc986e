package dev.baton.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import dev.baton.testkit.RedisServer;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The code on the page about the cache. */
class CacheSnippetsTest {
  @Test
  void caches() throws InterruptedException {
    Map<String, String> database = new HashMap<>(Map.of("42", "Teapot"));
    try (RedisServer server = RedisServer.start();
        Baton baton = Baton.builder().uri(server.uri()).skipRecovery().build()) {
      Cache<String> titles = baton.cache("titles", Codec.text(), Duration.ofMinutes(10));
      String title = titles.get("42", sku -> database.get(sku));

      database.put("42", "Kettle");
      titles.evict("42");

      Codec<BigDecimal> decimal = Codec.text().map(BigDecimal::toString, BigDecimal::new);
      Cache<BigDecimal> prices = baton.cache("prices", decimal, Duration.ofMinutes(1));

      assertThat(title).isEqualTo("Teapot");
      assertThat(titles.get("42", database::get)).isEqualTo("Kettle");
      prices.put("42", new BigDecimal("9.90"));
      assertThat(prices.get("42")).contains(new BigDecimal("9.90"));
    }
  }
}
