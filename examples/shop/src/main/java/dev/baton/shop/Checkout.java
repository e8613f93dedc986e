package dev.baton.shop;

import static java.time.ZoneOffset.UTC;
import static java.time.format.DateTimeFormatter.BASIC_ISO_DATE;

import dev.baton.Baton;
import dev.baton.id.DailyNumbers;
import dev.baton.spring.CurrentLease;
import dev.baton.spring.RateLimited;
import dev.baton.spring.WithLock;
import java.time.LocalDate;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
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
  private final JdbcClient database;
  private final DailyNumbers orderNumbers;

  Checkout(JdbcClient database, Baton baton) {
    this.database = database;
    this.orderNumbers = baton.daily("orders", UTC, date -> highestOrderOn(database, date));
  }

  /** Returns the order's number, such as {@code 20270101-000123}. */
  @PostMapping("/orders")
  @RateLimited(value = "3/1h", key = "{buyer}")
  @WithLock("sku:{sku}")
  @Transactional
  public String buy(@RequestParam String sku, @RequestParam long buyer) {
    int items =
        database
            .sql("SELECT items FROM stock WHERE sku = ?")
            .param(sku)
            .query(Integer.class)
            .optional()
            .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "No such item"));
    if (items == 0) {
      throw new ResponseStatusException(HttpStatus.GONE, "Sold out");
    }
    long token = CurrentLease.get().token();
    Fence.check(
        database
            .sql("UPDATE stock SET items = ?, token = ? WHERE sku = ? AND token <= ?")
            .params(items - 1, token, sku, token)
            .update());
    String number = orderNumbers.next();
    database.sql("INSERT INTO orders VALUES (?, ?, ?)").params(number, sku, buyer).update();
    return number;
  }

  private static long highestOrderOn(JdbcClient database, LocalDate date) {
    return database
        .sql(
            "SELECT COALESCE(MAX(CAST(RIGHT(number, 6) AS INT)), 0) FROM orders WHERE number LIKE ?")
        .param(BASIC_ISO_DATE.format(date) + "-%")
        .query(Long.class)
        .single();
  }
}
