package dev.baton.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.lock.Lease;
import dev.baton.testkit.RedisServer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Two instances of an application, with Boot's defaults, on one Redis and one database. */
public final class Sale implements AutoCloseable {
  public static final int ITEMS = 100;
  public static final int BUYERS = 200;
  private static final String WITHOUT_R2DBC =
      "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.r2dbc.R2dbcAutoConfiguration,"
          + "org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration";

  @EnableAutoConfiguration
  static class App {}

  /** One buyer's visit to one of the instances. */
  public interface Visit {
    void run(ApplicationContext instance, int buyer) throws Exception;
  }

  private final RedisServer redis = RedisServer.start();
  private final Baton rival = Baton.builder().uri(redis.uri()).skipRecovery().build();
  private final SingleConnectionDataSource connection;
  private final JdbcTemplate sql;
  private final List<ConfigurableApplicationContext> instances;

  private Sale(String jdbcUrl, List<String> settings, Class<?>[] beans) {
    connection = new SingleConnectionDataSource(jdbcUrl, userOf(jdbcUrl), "", true);
    sql = new JdbcTemplate(connection);
    new ResourceDatabasePopulator(new ClassPathResource("tables.sql")).execute(connection);
    instances =
        Stream.generate(
                () ->
                    new SpringApplicationBuilder(App.class)
                        .sources(beans)
                        .bannerMode(Banner.Mode.OFF)
                        .logStartupInfo(false)
                        .properties(
                            "spring.data.redis.url=" + redis.uri(),
                            "baton.skip-recovery=true",
                            "server.address=127.0.0.1",
                            "server.port=0")
                        .properties(settings.toArray(String[]::new))
                        .run())
            .limit(2)
            .toList();
  }

  static Sale onJdbc(Database database, Class<?>... beans) {
    String url = database.create();
    return new Sale(
        url,
        List.of(
            WITHOUT_R2DBC,
            "spring.datasource.url=" + url,
            "spring.datasource.username=" + userOf(url),
            "spring.jpa.hibernate.ddl-auto=none",
            "spring.jpa.properties.hibernate.generate_statistics=true",
            "spring.jpa.properties.hibernate.javax.cache.missing_cache_strategy=create"),
        beans);
  }

  static Sale onR2dbc(Database database, Class<?>... beans) {
    String url = database.create();
    return new Sale(
        url,
        List.of(
            "spring.main.web-application-type=none",
            "spring.r2dbc.url=" + database.r2dbcUrl(url).replaceFirst("\\?.*", ""),
            "spring.r2dbc.username=" + userOf(url)),
        beans);
  }

  public static Sale onR2dbc(Class<?>... beans) {
    return onR2dbc(Database.POSTGRESQL.isAvailable() ? Database.POSTGRESQL : Database.H2, beans);
  }

  private static String userOf(String url) {
    return url.contains("user=") ? url.replaceFirst(".*user=", "") : "sa";
  }

  /** Items 1 and 2, on shelf 1, are in stock, and nothing is ordered. */
  public void restock() {
    sql.batchUpdate(
        "DELETE FROM orders",
        "DELETE FROM item_notes",
        "DELETE FROM item",
        "DELETE FROM shelf",
        "INSERT INTO shelf VALUES (1, 'top', 0)",
        "INSERT INTO item VALUES (1, 1, " + ITEMS + ", 'teapot'), (2, 1, " + ITEMS + ", 'kettle')");
  }

  public JdbcTemplate sql() {
    return sql;
  }

  public <T> T bean(Class<T> type) {
    return instances.get(0).getBean(type);
  }

  public void create(Class<?> bean) {
    instances.get(0).getAutowireCapableBeanFactory().createBean(bean);
  }

  /** Throws what any visit threw. */
  public void visit(int buyers, int atOnce, Visit visit) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(atOnce);
    try {
      for (Future<?> done :
          IntStream.range(0, buyers)
              .mapToObj(
                  buyer ->
                      threads.submit(
                          () -> {
                            visit.run(instances.get(buyer % 2), buyer);
                            return null;
                          }))
              .toList()) {
        done.get(1, TimeUnit.MINUTES);
      }
    } finally {
      threads.shutdownNow();
    }
  }

  public void assertSellsExactlyTheStock(Visit visit) throws Exception {
    visit(BUYERS, 16, visit);
    assertThat(orders()).as("orders").isEqualTo(ITEMS);
    assertThat(stock()).as("stock").isZero();
  }

  public int orders() {
    return sql.queryForObject("SELECT COUNT(*) FROM orders", Integer.class);
  }

  public int stock() {
    return sql.queryForObject("SELECT stock FROM item WHERE id = 1", Integer.class);
  }

  public boolean isFree(String lock) {
    Optional<Lease> lease = rival.lock(lock).tryAcquire();
    lease.ifPresent(Lease::close);
    return lease.isPresent();
  }

  /** Returns once the first instance knows. */
  public void loseLeases() {
    redis.command("FLUSHALL");
    CompletableFuture.runAsync(
            () -> bean(Baton.class).lock("shows the flush").tryAcquire().ifPresent(Lease::close),
            task -> new Thread(task).start())
        .join();
  }

  @Override
  public void close() {
    instances.forEach(ConfigurableApplicationContext::close);
    rival.close();
    connection.destroy();
    redis.close();
  }
}
