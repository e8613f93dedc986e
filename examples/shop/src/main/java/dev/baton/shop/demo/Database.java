package dev.baton.shop.demo;

import java.sql.SQLException;
import java.util.UUID;
import org.h2.tools.Server;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The database that the instances share: H2 in this JVM's memory, on a loopback port. */
final class Database implements AutoCloseable {
  static final String USER = "shop";

  private final String password = UUID.randomUUID().toString();
  private final SingleConnectionDataSource connection =
      new SingleConnectionDataSource("jdbc:h2:mem:shop", USER, password, true);
  private final JdbcClient client = JdbcClient.create(connection);
  private final Server server;

  Database() throws SQLException {
    System.setProperty("h2.bindAddress", "127.0.0.1"); // H2 reads it once, as it loads.
    client.sql("RUNSCRIPT FROM 'classpath:schema.sql'").update();
    server = Server.createTcpServer("-tcpPort", "0").start();
  }

  String url() {
    return "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:shop";
  }

  String password() {
    return password;
  }

  long number(String query) {
    return client.sql(query).query(Long.class).single();
  }

  String text(String query) {
    return client.sql(query).query(String.class).single();
  }

  @Override
  public void close() {
    server.stop();
    connection.destroy();
  }
}
