package dev.baton.shop;

import dev.baton.spring.RunOnce;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Counts the orders each second. Every instance has the schedule, and one does the work. */
@Component
class Bookkeeper {
  private final JdbcClient database;

  Bookkeeper(JdbcClient database) {
    this.database = database;
  }

  @Scheduled(cron = "* * * * * *")
  @RunOnce
  public void tally() {
    database.sql("INSERT INTO tallies SELECT LOCALTIMESTAMP, COUNT(*) FROM orders").update();
  }
}
