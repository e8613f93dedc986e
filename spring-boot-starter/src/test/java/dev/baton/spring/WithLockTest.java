package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.Baton;
import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.lock.Lease;
import dev.baton.spring.WithLock.Mode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.integration.support.locks.LockRegistry;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class WithLockTest extends AppTest {
  public record Order(Object id) {}

  static class Shop {
    @WithLock(value = "${kind:order}:{order.id}", waitFor = "100 MS")
    public <T> T order(Order order, Callable<T> body) throws Exception {
      return body.call();
    }

    @WithLock({"account:{from}", "account:{to}"})
    public <T> T transfer(long from, long to, Callable<T> body) throws Exception {
      return body.call();
    }

    @WithLock(value = "prices", mode = Mode.READ)
    public <T> T quote(Callable<T> body) throws Exception {
      return body.call();
    }

    @WithLock("later")
    public CompletableFuture<String> later(CompletableFuture<String> work) {
      return work;
    }

    @WithLock("later")
    public Mono<String> mono(Mono<String> work) {
      return work;
    }

    @WithLock("later")
    public Flux<Long> flux(Flux<Integer> work) {
      Lease lease = CurrentLease.get();
      return work.map(item -> lease.token());
    }
  }

  private final ConfigurableApplicationContext app = start(List.of("baton.lease=2s"), Shop.class);
  private final Shop shop = app.getBean(Shop.class);
  private final Baton rival = rival();

  @Test
  void oneNameIsOneLockWhicheverWayItIsAskedFor() throws Exception {
    Lock registry = app.getBean(LockRegistry.class).obtain("order:7");
    shop.order(
        new Order(7),
        () -> {
          long token = app.getBean(Baton.class).lock("order:7").call(LONG, Lease::token);
          assertThat(CurrentLease.get().token()).isEqualTo(token);
          assertThat(isFree(rival.lock("order:7"))).isFalse();
          assertThat(CompletableFuture.supplyAsync(registry::tryLock).get()).isFalse();
          return null;
        });
    assertThatIllegalStateException().isThrownBy(CurrentLease::get);
    try (Lease taken = rival.lock("order:7").tryAcquire().orElseThrow()) {
      assertThatThrownBy(() -> shop.order(new Order(7), taken::token))
          .isInstanceOf(LockTimeoutException.class);
    }
    assertThat(
            shop.transfer(
                2, 1, () -> isFree(rival.lock("account:1")) || isFree(rival.lock("account:2"))))
        .isFalse();
    var prices = rival.readWriteLock("prices");
    assertThat(shop.quote(() -> isFree(prices.read()) && !isFree(prices.write()))).isTrue();
  }

  @Test
  void argumentsAreDataAndANullIsAnError() throws Exception {
    String sly = "{T(System).exit(1)} ${kind}";
    assertThat(shop.order(new Order(sly), () -> isFree(rival.lock("order:" + sly)))).isFalse();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.order(new Order(null), () -> 1))
        .withMessageContainingAll("null", "Shop.order");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.order(null, () -> 1))
        .withMessageContaining("null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.order(new Order(new Object()), () -> 1))
        .withMessageContaining("toString");
    assertThatThrownBy(
            () ->
                shop.order(
                    new Order(1),
                    () -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
  }

  @Test
  void aFutureOrAPublisherHoldsTheLockUntilItCompletes() {
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> result = shop.later(work);
    assertThat(isFree(rival.lock("later"))).isFalse();
    work.complete("done");
    assertThat(result.join()).isEqualTo("done");

    Mono<String> mono = shop.mono(Mono.fromCallable(() -> "free: " + isFree(rival.lock("later"))));
    assertThat(isFree(rival.lock("later"))).as("before anyone subscribes").isTrue();
    assertThat(mono.block(LONG)).isEqualTo("free: false");
    assertThat(shop.flux(Flux.just(1, 2)).repeat(1).distinct().collectList().block(LONG))
        .hasSize(2)
        .isSorted();

    Disposable endless = shop.flux(Flux.never()).subscribe();
    await().until(() -> !isFree(rival.lock("later")));
    endless.dispose();
    await().until(() -> isFree(rival.lock("later")));
  }

  @Test
  void aMonoWhoseLeaseWasLostFails() {
    Mono<String> work =
        Mono.fromCallable(
            () -> {
              redis.command("FLUSHALL");
              isFree(app.getBean(Baton.class).lock("shows the flush"));
              return "done";
            });
    assertThatThrownBy(() -> shop.mono(work).block(LONG)).isInstanceOf(LeaseLostException.class);
  }

  @Test
  void atShutdownRunningWorkKeepsItsLockAndThenFreesIt() throws Exception {
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> result = shop.later(work);
    Thread closing = new Thread(app::close);
    closing.start();
    await().until(() -> closing.getState() == Thread.State.TIMED_WAITING);
    await().during(Duration.ofMillis(500)).until(() -> !isFree(rival.lock("later")));
    work.complete("done");
    closing.join();
    assertThat(result.join()).isEqualTo("done");
    assertThat(isFree(rival.lock("later"))).isTrue();
  }
}
