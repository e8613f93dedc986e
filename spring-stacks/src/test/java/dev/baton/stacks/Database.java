package dev.baton.stacks;

import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** H2, and the servers whose JDBC URLs are in BATON_TEST_POSTGRESQL and BATON_TEST_MARIADB. */
enum Database {
  H2,
  POSTGRESQL,
  MARIADB;

  static Stream<Database> available() {
    return Stream.of(values()).filter(Database::isAvailable);
  }

  boolean isAvailable() {
    return this == H2 || server() != null;
  }

  private String server() {
    return System.getenv("BATON_TEST_" + name());
  }

  /** Returns the JDBC URL of a new, empty database. */
  String create() {
    String name = "baton" + UUID.randomUUID().toString().replace("-", "");
    if (this == H2) {
      return "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1";
    }
    new JdbcTemplate(new DriverManagerDataSource(server())).execute("CREATE DATABASE " + name);
    return server().replaceFirst("/\\w+\\?", "/" + name + "?");
  }

  String r2dbcUrl(String jdbcUrl) {
    return this == H2
        ? jdbcUrl.replace("jdbc:h2:mem:", "r2dbc:h2:mem:///")
        : jdbcUrl.replace("jdbc:", "r2dbc:");
  }
}
