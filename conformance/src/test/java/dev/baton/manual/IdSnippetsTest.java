package dev.baton.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.id.CounterOptions;
import dev.baton.id.DailyFormat;
import dev.baton.id.DailyNumbers;
import dev.baton.id.IdGenerator;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.testkit.RedisServer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The code on the page about IDs. */
class IdSnippetsTest {
  @AutoClose private static final RedisServer server = RedisServer.start();
  @AutoClose private final Baton baton = Baton.builder().uri(server.uri()).skipRecovery().build();
  private final Database database = new Database(900);

  private record Database(long highestInvoiceId) {
    long highestOrderNumberOn(LocalDate date) {
      return date.getYear() < 2026 ? 0 : 122;
    }
  }

  @Test
  void sequence() {
    long id = baton.sequence("orders").nextId();
    assertThat(id).isPositive();
  }

  @Test
  void counters() {
    IdGenerator invoices = baton.counter("invoices", () -> database.highestInvoiceId());
    IdGenerator tickets = baton.counter("tickets", () -> 0, CounterOptions.defaults().blockSize(1));
    assertThat(invoices.nextId()).isEqualTo(901);
    assertThat(tickets.nextId()).isEqualTo(1);
  }

  @Test
  void snowflakes() {
    Instant start = Instant.now().minusSeconds(1);
    Snowflake events = baton.snowflake("events");
    Instant madeAt = events.decode(events.nextId()).time();
    SnowflakeLayout existing =
        new SnowflakeLayout(Instant.parse("2010-11-04T01:42:54.657Z"), 41, 5, 5, 12);
    long id = baton.snowflake("posts", existing).nextId();
    assertThat(madeAt).isBetween(start, Instant.now());
    assertThat(existing.decode(id).time()).isBetween(start, Instant.now());
  }

  @Test
  void daily() {
    DailyNumbers orders =
        baton.daily(
            "orders",
            ZoneId.of("Asia/Shanghai"),
            date -> database.highestOrderNumberOn(date),
            new DailyFormat("SO-", 6));
    String number = orders.next();
    assertThat(number).matches("SO-\\d{8}-000123");
  }
}
