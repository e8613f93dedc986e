package dev.baton.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.LeaseLostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Reactor and R2DBC. */
@ParameterizedClass
@MethodSource("dev.baton.stacks.Database#available")
class ReactiveStackTest {
  private static final Duration LONG = Duration.ofSeconds(30);
  private static Sale sale;

  @Parameter Database database;
  private final ReactiveShop shop = sale.bean(ReactiveShop.class);
  private final Mono<Void> buy = shop.buy(Mono.empty());

  @BeforeParameterizedClassInvocation
  static void open(Database database) {
    sale = Sale.onR2dbc(database, ReactiveShop.class);
  }

  @AfterParameterizedClassInvocation
  static void close() {
    sale.close();
  }

  @BeforeEach
  void restock() {
    sale.restock();
  }

  @AfterEach
  void nothingIsStillHeld() {
    await().until(() -> sale.isFree("item:1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"alone", "in a transaction", "twice", "twice at once"})
  void sellsExactlyTheStock(String way) throws Exception {
    sale.assertSellsExactlyTheStock(
        (instance, buyer) -> {
          ReactiveShop own = instance.getBean(ReactiveShop.class);
          Mono<Void> one = own.buy(Mono.empty());
          Mono<Void> visit =
              switch (way) {
                case "alone" -> one;
                case "in a transaction" -> own.inTransaction(one);
                case "twice" -> own.inTransaction(one.then(one));
                default -> own.inTransaction(Mono.when(one, one));
              };
          visit.block(LONG);
        });
  }

  @Test
  void itIsReentrantAndTheLeaseIsInTheContext() {
    List<Long> tokens = shop.tokens(shop.tokens(Flux.empty())).collectList().block(LONG);
    assertThat(tokens).hasSize(2).containsOnly(tokens.get(0));
    shop.buy(buy).block(LONG);
    assertThat(sale.orders()).isEqualTo(2);
  }

  @Test
  void aLostLeaseRollsBack() {
    Mono<?> lose = Mono.fromRunnable(sale::loseLeases).subscribeOn(Schedulers.boundedElastic());
    assertThat(
            List.of(
                shop.buy(lose),
                shop.inTransaction(buy.then(lose)),
                shop.inTransaction(shop.buy(lose))))
        .allSatisfy(
            way ->
                assertThatThrownBy(() -> way.block(LONG)).isInstanceOf(LeaseLostException.class));
    assertThat(sale.orders()).isZero();
  }

  @Test
  void aSnapshotIsRefusedButANewTransactionInsideItIsNot() {
    assertThatThrownBy(() -> shop.inSnapshot(buy).block(LONG))
        .hasMessageContaining("REPEATABLE READ");
    shop.inSnapshot(shop.buyApart()).block(LONG);
    assertThat(sale.orders()).isOne();
  }

  @Test
  void theDatabasesOwnDefaultLevelCountsToo() {
    Mono<Void> byDefault = sale.bean(TransactionalOperator.class).transactional(buy);
    if (database == Database.MARIADB) {
      assertThatThrownBy(() -> byDefault.block(LONG)).hasMessageContaining("REPEATABLE READ");
    } else {
      byDefault.block(LONG);
      assertThat(sale.orders()).isOne();
    }
  }

  @Test
  void aNewTransactionCannotEnterALockWhoseTransactionIsOpen() {
    assertThat(List.of(shop.buy(shop.buyApart()), shop.inTransaction(buy.then(shop.buyApart()))))
        .allSatisfy(
            way -> assertThatThrownBy(() -> way.block(LONG)).hasMessageContaining("committed"));
    assertThat(sale.orders()).isZero();
  }

  @Test
  void aCancelledCallRollsBackAndLetsGo() {
    CompletableFuture<Boolean> entered = new CompletableFuture<>();
    Disposable call =
        shop.inTransaction(shop.buy(Mono.never().doOnSubscribe(any -> entered.complete(true))))
            .subscribe();
    entered.join();
    call.dispose();
    buy.block(LONG);
    assertThat(sale.orders()).isOne();
  }
}
