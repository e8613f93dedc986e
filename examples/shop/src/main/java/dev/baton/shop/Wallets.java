package dev.baton.shop;

import dev.baton.spring.CurrentLease;
import dev.baton.spring.WithLock;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * Moves money under two locks, so transfers in opposite directions cannot deadlock. It is in plain
 * SQL, and each write carries its lock's token.
 */
@RestController
class Wallets {
  private final JdbcClient database;

  Wallets(JdbcClient database) {
    this.database = database;
  }

  @PostMapping("/transfers")
  @WithLock({"wallet:{from}", "wallet:{to}"})
  @Transactional
  public void transfer(@RequestParam long from, @RequestParam long to, @RequestParam long cents) {
    if (cents <= 0) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The amount must be positive");
    }
    add(from, -cents);
    add(to, cents);
  }

  private void add(long wallet, long cents) {
    long balance =
        database
            .sql("SELECT cents FROM wallets WHERE id = ?")
            .param(wallet)
            .query(Long.class)
            .optional()
            .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "No such wallet"));
    if (balance + cents < 0) {
      throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED, "Not enough money");
    }
    long token = CurrentLease.get().token("wallet:" + wallet);
    int written =
        database
            .sql("UPDATE wallets SET cents = ?, token = ? WHERE id = ? AND token <= ?")
            .params(balance + cents, token, wallet, token)
            .update();
    if (written == 0) {
      throw new OptimisticLockingFailureException("a later holder of the lock has written the row");
    }
  }
}
