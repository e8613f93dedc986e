package dev.baton.shop;

import dev.baton.Baton;
import dev.baton.id.DailyNumbers;
import dev.baton.spring.RateLimited;
import dev.baton.spring.WithLock;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * Sells one item at a time. It reads the stock and then writes it, which only a lock makes safe.
 */
@RestController
class Checkout {
  private final Stocks stocks;
  private final Purchases purchases;
  private final DailyNumbers orderNumbers;

  Checkout(Stocks stocks, Purchases purchases, Baton baton) {
    this.stocks = stocks;
    this.purchases = purchases;
    this.orderNumbers =
        baton.daily("orders", ZoneOffset.UTC, date -> highestOrderOn(purchases, date));
  }

  /** Returns the order's number, such as {@code 20270101-000123}. */
  @PostMapping("/orders")
  @RateLimited(value = "3/1h", key = "{buyer}")
  @WithLock("sku:{sku}")
  @Transactional
  public String buy(@RequestParam String sku, @RequestParam long buyer) {
    Stock stock =
        stocks
            .findById(sku)
            .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "No such item"));
    if (!stock.takeOne()) {
      throw new ResponseStatusException(HttpStatus.GONE, "Sold out");
    }
    return purchases.save(new Purchase(orderNumbers.next(), sku, buyer)).number;
  }

  private static long highestOrderOn(Purchases purchases, LocalDate date) {
    String day = DateTimeFormatter.BASIC_ISO_DATE.format(date) + "-";
    return purchases
        .findFirstByNumberStartingWithOrderByNumberDesc(day)
        .map(last -> Long.parseLong(last.number.substring(day.length())))
        .orElse(0L);
  }
}
