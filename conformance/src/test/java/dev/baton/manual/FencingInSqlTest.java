package dev.baton.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.baton.Baton;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.testkit.RedisServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The SQL on the page of guarantees. */
class FencingInSqlTest {
  @Test
  void aHolderThatWakesUpLateChangesNothing() throws Exception {
    try (RedisServer server = RedisServer.start();
        Baton baton = Baton.builder().uri(server.uri()).skipRecovery().build();
        Connection database = DriverManager.getConnection("jdbc:h2:mem:");
        Statement statement = database.createStatement()) {
      statement.execute("CREATE TABLE stock (sku INT PRIMARY KEY, items INT, token BIGINT)");
      statement.execute("INSERT INTO stock VALUES (42, 1000, 0)");
      LockOptions brief = LockOptions.defaults().maxHold(Duration.ofMillis(100));
      Lease late = baton.lock("sku:42", brief).acquire(Duration.ofSeconds(10));
      write(database, late, 42, 999);

      try (Lease lease = baton.lock("sku:42").acquire(Duration.ofSeconds(10))) {
        raiseToken(database, lease, 42);
        assertThatIllegalStateException().isThrownBy(() -> write(database, late, 42, 0));
        write(database, lease, 42, 998);
      }
      raiseToken(database, late, 42);
      assertThatIllegalStateException().isThrownBy(() -> write(database, late, 42, 0));
      try (ResultSet stock = statement.executeQuery("SELECT items FROM stock")) {
        assertThat(stock.next()).isTrue();
        assertThat(stock.getInt(1)).isEqualTo(998);
      }
    }
  }

  private static void raiseToken(Connection database, Lease lease, int sku) throws SQLException {
    String sql = "UPDATE stock SET token = GREATEST(token, ?) WHERE sku = ?";
    try (PreparedStatement update = database.prepareStatement(sql)) {
      update.setLong(1, lease.token());
      update.setInt(2, sku);
      update.executeUpdate();
    }
  }

  private static void write(Connection database, Lease lease, int sku, int items)
      throws SQLException {
    String sql = "UPDATE stock SET items = ?, token = ? WHERE sku = ? AND token <= ?";
    try (PreparedStatement update = database.prepareStatement(sql)) {
      update.setInt(1, items);
      update.setLong(2, lease.token());
      update.setInt(3, sku);
      update.setLong(4, lease.token());
      if (update.executeUpdate() == 0) {
        throw new IllegalStateException("a later holder has taken over");
      }
    }
  }
}
