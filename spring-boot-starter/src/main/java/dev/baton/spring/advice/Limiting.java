package dev.baton.spring.advice;

import dev.baton.limit.Decision;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import dev.baton.spring.RateLimited;
import dev.baton.spring.RateLimitedException;
import dev.baton.spring.advice.Advisor.Rest;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** {@link RateLimited} on one method. */
final class Limiting implements Advisor.Step {
  private final String name;
  private final Template key;
  private final SingletonSupplier<RateLimiter> limiter;
  private final Class<?> result;
  private final boolean publishes;

  Limiting(RateLimited annotation, Method method, String defaultName, AdviceContext app) {
    Rate[] rates =
        Stream.of(annotation.value()).map(app::resolve).map(Rate::parse).toArray(Rate[]::new);
    if (rates.length < 1 || rates.length > RateLimiter.MOST_RATES) {
      throw new IllegalArgumentException(
          "give it 1 to " + RateLimiter.MOST_RATES + " rates, not " + rates.length);
    }
    this.name = annotation.name().isEmpty() ? defaultName : app.resolve(annotation.name());
    this.key = new Template(app.resolve(annotation.key()), method);
    this.limiter = SingletonSupplier.of(() -> app.baton().get().limiter(name, app.limits(), rates));
    this.result = method.getReturnType();
    this.publishes = Results.isPublisher(result);
  }

  @Override
  public @Nullable Object around(@Nullable Object[] arguments, Rest rest) throws Exception {
    String caller = key.fill(arguments);
    if (publishes) {
      return Publishers.after(
          result, () -> limiter.obtain().tryAcquireAsync(caller).thenAccept(this::admit), rest);
    }
    admit(limiter.obtain().tryAcquire(caller));
    return rest.run();
  }

  private void admit(Decision decision) {
    if (!decision.allowed()) {
      throw new RateLimitedException(name, decision.retryAfter());
    }
  }
}
