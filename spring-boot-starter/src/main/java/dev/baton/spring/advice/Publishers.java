package dev.baton.spring.advice;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.LeaseLostException;
import dev.baton.lock.Lease;
import dev.baton.spring.advice.Advisor.Rest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The annotations on a method that returns a Mono or a Flux. They act on each subscription. */
final class Publishers {
  private Publishers() {}

  static Publisher<?> locked(
      Class<?> result,
      Supplier<CompletableFuture<Lease>> acquire,
      Rest rest,
      Unfinished unfinished) {
    Mono<Lease> lease =
        Mono.fromFuture(acquire)
            .doOnDiscard(Lease.class, late -> close(late).onErrorComplete().subscribe());
    Flux<Object> work =
        Flux.usingWhen(lease, held -> call(() -> Running.under(held, rest)), Publishers::close)
            // Reactor wraps what the clean-up throws, which here is the loss of the lease.
            .onErrorMap(
                e -> e.getCause() instanceof LeaseLostException && !(e instanceof BatonException),
                e -> requireNonNull(e.getCause()))
            .doFirst(unfinished::begin)
            .doFinally(signal -> unfinished.end());
    return as(result, work);
  }

  /** Calls the method once {@code gate} has completed. */
  static Publisher<?> after(Class<?> result, Supplier<CompletableFuture<?>> gate, Rest rest) {
    return as(result, Mono.fromFuture(gate::get).thenMany(call(rest)));
  }

  private static Flux<Object> call(Rest method) {
    return Mono.fromCallable(method::run).flatMapMany(publisher -> (Publisher<?>) publisher);
  }

  private static Mono<Void> close(Lease lease) {
    return Mono.fromFuture(lease::closeAsync);
  }

  /** A Mono's value waits for the release, so that a loss can still turn it into an error. */
  private static Publisher<?> as(Class<?> result, Flux<Object> work) {
    return result == Mono.class ? work.singleOrEmpty() : work;
  }
}
