package dev.baton.stacks;

import dev.baton.lock.Lease;
import dev.baton.spring.WithLock;
import java.time.Duration;
import org.reactivestreams.Publisher;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

public class ReactiveShop {
  @Autowired private DatabaseClient sql;

  @WithLock("item:1")
  @Transactional
  public Mono<Void> buy(Mono<?> beforeCommit) {
    return sell().then(beforeCommit).then();
  }

  @WithLock("item:1")
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public Mono<Void> buyApart() {
    return sell();
  }

  @WithLock("item:1")
  public Flux<Long> tokens(Publisher<Long> more) {
    return Mono.deferContextual(context -> Mono.just(context.get(Lease.class).token()))
        .concatWith(more);
  }

  /** At READ COMMITTED, which MariaDB has to be asked for. */
  @Transactional(isolation = Isolation.READ_COMMITTED)
  public Mono<Void> inTransaction(Mono<?> work) {
    return work.then(Mono.delay(Duration.ofMillis(2)))
        .then(); // A rival's time to read, were the lock free.
  }

  @Transactional(isolation = Isolation.REPEATABLE_READ)
  public Mono<Void> inSnapshot(Mono<Void> work) {
    return work;
  }

  /** Takes no lock. */
  public Mono<Void> sell() {
    return sql.sql("SELECT stock FROM item WHERE id = 1")
        .map(row -> row.get(0, Integer.class))
        .one()
        .filter(stock -> stock > 0)
        .flatMap(
            stock ->
                sql.sql("UPDATE item SET stock = :left WHERE id = 1")
                    .bind("left", stock - 1)
                    .then()
                    .then(sql.sql("INSERT INTO orders VALUES (1)").then()));
  }
}
