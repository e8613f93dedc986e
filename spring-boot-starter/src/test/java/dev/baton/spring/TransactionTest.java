package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.LeaseLostException;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * On H2, and on the MariaDB that BATON_TEST_MARIADB gives the JDBC URL of. Both default to
 * snapshots here.
 */
@ParameterizedClass
@ValueSource(strings = {"h2", "mariadb"})
class TransactionTest extends AppTest {
  static class Stock {
    private final JdbcTemplate sql;

    Stock(JdbcTemplate sql) {
      this.sql = sql;
    }

    @Transactional
    @WithLock("stock")
    public void add(Runnable beforeCommit) {
      sql.update("UPDATE stock SET items = ?", items() + 1);
      beforeCommit.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW, isolation = Isolation.READ_COMMITTED)
    @WithLock("stock")
    public void addApart() {
      sql.update("UPDATE stock SET items = ?", items() + 1);
    }

    public int items() {
      return sql.queryForObject("SELECT items FROM stock", Integer.class);
    }
  }

  static class OwnBaton {
    @Bean
    Baton own(@Value("${spring.data.redis.port}") int port) {
      return Baton.connect("127.0.0.1:" + port);
    }
  }

  private final List<String> settings = new ArrayList<>();
  private final ApplicationContext app;
  private final Stock stock;
  private final Baton baton;

  TransactionTest(String kind) {
    String mariadb = System.getenv("BATON_TEST_MARIADB");
    if (kind.equals("h2")) {
      settings.add("spring.datasource.hikari.transaction-isolation=TRANSACTION_REPEATABLE_READ");
    } else {
      if (mariadb == null) {
        redis.close();
      }
      assumeTrue(mariadb != null, "no MariaDB");
      settings.add("spring.datasource.url=" + mariadb);
    }
    app = start(settings, Stock.class);
    stock = app.getBean(Stock.class);
    baton = app.getBean(Baton.class);
    app.getBean(JdbcTemplate.class)
        .batchUpdate(
            "DROP TABLE IF EXISTS stock",
            "CREATE TABLE stock (items INT)",
            "INSERT INTO stock VALUES (0)");
  }

  @Test
  void lockedIncrementsAddExactlyAlsoInsideACallersTransaction() {
    List<ApplicationContext> apps = List.of(app, start(settings, Stock.class));
    IntStream.range(0, 8)
        .mapToObj(
            thread ->
                CompletableFuture.runAsync(
                    () -> add(apps.get(thread % 2), thread < 4), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(stock.items()).isEqualTo(8 * 25);
  }

  private static void add(ApplicationContext app, boolean insideAnother) {
    Runnable add = () -> app.getBean(Stock.class).add(() -> {});
    for (int i = 0; i < 25; i++) {
      if (insideAnother) {
        inReadCommitted(
            app,
            () -> {
              add.run();
              pause();
            });
      } else {
        add.run();
      }
    }
  }

  @Test
  void aLockReleasedInATransactionIsKeptToItsEndAndCanBeTakenAgain() {
    Baton rival = rival();
    inReadCommitted(
        app,
        () -> {
          Lease first = baton.lock("stock").tryAcquire().orElseThrow();
          assertThat(isFree(baton.lock("stock"))).as("beside an open handle").isFalse();
          first.close();
          stock.add(() -> assertThat(CurrentLease.get().token()).isEqualTo(first.token()));
          assertThat(isFree(rival.lock("stock"))).isFalse();
        });
    assertThat(isFree(rival.lock("stock"))).isTrue();
  }

  @Test
  void theApplicationsOwnBatonKeepsALockThatAnotherThreadReleases() {
    ApplicationContext own = start(settings, OwnBaton.class);
    Baton rival = rival();
    inReadCommitted(
        own,
        () -> {
          Lease lease = own.getBean(Baton.class).lock("stock").tryAcquire().orElseThrow();
          CompletableFuture.runAsync(lease::close).join();
          assertThat(isFree(rival.lock("stock"))).isFalse();
        });
    assertThat(isFree(rival.lock("stock"))).isTrue();
  }

  @Test
  void aNewTransactionAfterTheCommitCanLockToo() {
    TransactionSynchronization afterwards =
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            stock.addApart();
          }
        };
    inReadCommitted(
        app,
        () -> {
          stock.add(() -> {});
          TransactionSynchronizationManager.registerSynchronization(afterwards);
        });

    assertThat(stock.items()).isEqualTo(2);
    assertThat(isFree(rival().lock("stock"))).isTrue();
  }

  @Test
  void aLostLeaseRollsBack() {
    assertThatThrownBy(() -> stock.add(this::loseLeases)).isInstanceOf(LeaseLostException.class);
    assertThatThrownBy(
            () ->
                inReadCommitted(
                    app,
                    () -> {
                      stock.add(() -> {});
                      loseLeases();
                    }))
        .isInstanceOf(LeaseLostException.class);
    Lease around = baton.lock("another").tryAcquire().orElseThrow();
    loseLeases();
    assertThatThrownBy(() -> stock.add(() -> {})).isInstanceOf(LeaseLostException.class);
    assertThatThrownBy(around::close).isInstanceOf(LeaseLostException.class);
    assertThat(stock.items()).isZero();
    stock.add(() -> {});
    assertThat(stock.items()).isEqualTo(1);
  }

  @Test
  void aLockFirstTakenInsideASnapshotIsRefusedUnlessASettingAllowsIt() {
    TransactionTemplate snapshot = app.getBean(TransactionTemplate.class);
    for (Runnable take :
        List.<Runnable>of(() -> stock.add(() -> {}), () -> isFree(baton.lock("stock")))) {
      assertThatThrownBy(() -> snapshot.executeWithoutResult(status -> take.run()))
          .isExactlyInstanceOf(BatonException.class)
          .hasMessageContainingAll(
              "REPEATABLE READ", "before the transaction", "baton.allow-locks-in-snapshots");
    }
    snapshot.executeWithoutResult(
        status -> assertThat(baton.snowflake("ids").nextId()).isPositive());
    settings.add("baton.allow-locks-in-snapshots=true");
    ApplicationContext lenient = start(settings, Stock.class);
    lenient
        .getBean(TransactionTemplate.class)
        .executeWithoutResult(status -> lenient.getBean(Stock.class).add(() -> {}));
    assertThat(stock.items()).isEqualTo(1);
  }

  private static void inReadCommitted(ApplicationContext app, Runnable work) {
    TransactionTemplate template =
        new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    template.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
    template.executeWithoutResult(status -> work.run());
  }

  /** Leaves a rival time to read before the commit, were the lock free. */
  private static void pause() {
    LockSupport.parkNanos(2_000_000);
  }

  private void loseLeases() {
    redis.command("FLUSHALL");
    CompletableFuture.runAsync(() -> isFree(baton.lock("shows the flush"))).join();
  }
}
