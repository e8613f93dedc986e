package dev.baton.manual;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.Baton;
import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.testkit.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The code on the pages about connecting and locks. */
class LockSnippetsTest {
  private final RedisServer server = RedisServer.start();
  private final String uri = server.uri();
  private final Stock stock = new Stock();

  private record Order(int sku) {}

  private static final class Stock {
    final List<Long> tokens = new CopyOnWriteArrayList<>();

    void sell(int sku, long token) {
      assertThat(sku).isEqualTo(42);
      tokens.add(token);
    }
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void waysToTakeALock() throws Exception {
    Baton baton = connectWithoutWaiting();
    try (baton) {
      try (Lease lease = baton.lock("sku:42").acquire(Duration.ofSeconds(2))) {
        stock.sell(42, lease.token());
      }
      Order order = baton.lock("sku:42").call(Duration.ofSeconds(2), lease -> buy());
      CompletableFuture<Void> sold =
          baton
              .lock("sku:42")
              .acquireAsync(Duration.ofSeconds(2))
              .thenAccept(
                  lease -> {
                    try (lease) {
                      stock.sell(42, lease.token());
                    }
                  });
      sold.get(5, SECONDS);
      LockOptions atMostAMinute = LockOptions.defaults().maxHold(Duration.ofMinutes(1));
      baton.lock("report", atMostAMinute).run(Duration.ofSeconds(2), lease -> buildReport());

      assertThat(order.sku()).isEqualTo(42);
      assertThat(stock.tokens).hasSize(3).doesNotHaveDuplicates();
    }
  }

  @Test
  void aLossInterruptsTheWorker() {
    Thread worker =
        new Thread(
            () -> {
              while (!Thread.interrupted()) {
                LockSupport.park();
              }
            });
    worker.start();
    try (Baton baton = connectWithoutWaiting()) {
      Lease lease = baton.lock("sku:42").tryAcquire().orElseThrow();
      lease.onLost(reason -> worker.interrupt());
    }
    await().until(() -> !worker.isAlive());
  }

  @Test
  void waysToConnect() {
    Baton.builder().uri(uri).namespace("shop").skipRecovery().build().close();
    Baton baton = Baton.builder().uri(uri).namespace("shop").lease(Duration.ofSeconds(10)).build();
    RedisURI redisUri = RedisURI.create(uri);
    try (baton;
        Baton first = connectWithoutWaiting();
        RedisClient lettuce = RedisClient.create(redisUri);
        var jedis = redis.clients.jedis.RedisClient.create(uri)) {
      Baton onJedis = Baton.builder().connector(JedisConnector.on(jedis)).build();
      Baton onLettuce = Baton.builder().connector(LettuceConnector.on(lettuce, redisUri)).build();
      try (onJedis;
          onLettuce) {
        assertThat(first.lock("a").tryAcquire()).isPresent();
        assertThat(onJedis.lock("a").tryAcquire()).isEmpty();
        assertThat(onLettuce.lock("a").tryAcquire()).isEmpty();
        assertThat(baton.lock("a").tryAcquire()).as("in another namespace").isPresent();
      }
    }
  }

  /** The first client creates the namespace, so that the second does not wait a lease. */
  private Baton connectWithoutWaiting() {
    Baton.builder().uri(uri).skipRecovery().build().close();
    Baton baton = Baton.connect(uri);
    return baton;
  }

  private static Order buy() {
    return new Order(42);
  }

  private void buildReport() {
    stock.sell(42, 0);
  }
}
