package dev.baton.shop.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoTest {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  @Test
  void twoShopsSellExactlyTheStock() throws Exception {
    try (ChildJvm demo = ChildJvm.start(Demo.class)) {
      List<String> lines = new ArrayList<>();
      do {
        lines.add(demo.readLine(PATIENCE));
      } while (!lines.get(lines.size() - 1).startsWith("sold"));

      assertThat(lines)
          .contains(
              "1500 buyers: 1000 OK, 500 Gone",
              "10 tries by one more: 3 Gone, 7 Too Many Requests",
              "100 transfers: 100 OK",
              "wallets: 20000 cents before, 20000 after")
          .anyMatch(line -> line.matches("tallies: [1-9]\\d*"))
          .anyMatch(line -> line.matches("orders: \\d{8}-\\d{6} to \\d{8}-\\d{6}"))
          .endsWith("sold 1000 of 1000, oversold 0");
      assertThat(demo.awaitExit(PATIENCE)).isZero();
    }
  }
}
