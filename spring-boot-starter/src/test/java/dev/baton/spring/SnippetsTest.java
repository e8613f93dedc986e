package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.Transactional;

/** The code on the page about Spring Boot. */
class SnippetsTest extends AppTest {
  static class Shop {
    private final List<String> done = new ArrayList<>();

    @WithLock("sku:{sku}")
    @Transactional
    public long buy(String sku) {
      return sell(sku, CurrentLease.get().token());
    }

    @WithLock({"account:{from}", "account:{to}"})
    public void transfer(long from, long to, long cents) {
      move(from, to, cents);
    }

    @RateLimited(value = "5/10s", key = "{user}")
    public String sendCode(long user) {
      return newCode(user);
    }

    @Scheduled(cron = "0 0 3 * * *")
    @RunOnce
    public void settle() {
      closeTheBooks();
    }

    public List<String> done() {
      return done;
    }

    private long sell(String sku, long token) {
      done.add("sold " + sku);
      return token;
    }

    private void move(long from, long to, long cents) {
      done.add(cents + " from " + from + " to " + to);
    }

    private static String newCode(long user) {
      return "code " + user;
    }

    private void closeTheBooks() {
      done.add("settled");
    }
  }

  @Test
  void annotations() {
    Shop shop = start(Shop.class);
    assertThat(shop.buy("42")).isPositive();
    shop.transfer(1, 2, 5);
    shop.settle();
    assertThat(shop.sendCode(7)).isEqualTo("code 7");
    assertThat(shop.done()).containsExactly("sold 42", "5 from 1 to 2", "settled");
  }
}
