package dev.baton.spring.advice;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.internal.Durations;
import dev.baton.internal.Messages;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.spring.WithLock;
import dev.baton.spring.WithLock.Mode;
import dev.baton.spring.advice.Advisor.Rest;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@link WithLock} on one method. */
final class Locking implements Advisor.Step {
  private final AdviceContext app;
  private final List<Template> names;
  private final Mode mode;
  private final Duration wait;
  private final Class<?> result;
  private final boolean publishes;

  Locking(WithLock annotation, Method method, AdviceContext app) {
    this.app = app;
    this.names =
        Stream.of(annotation.value()).map(name -> new Template(app.resolve(name), method)).toList();
    this.mode = annotation.mode();
    this.wait =
        annotation.waitFor().isEmpty()
            ? app.defaultWait()
            : Durations.parse(app.resolve(annotation.waitFor()));
    this.result = method.getReturnType();
    this.publishes = Results.isPublisher(result);
    if (wait.isNegative()) {
      throw new IllegalArgumentException(
          "waitFor must not be negative, but was " + Messages.duration(wait));
    }
    if (names.isEmpty() || (names.size() > 1 && mode != Mode.EXCLUSIVE)) {
      throw new IllegalArgumentException("give it one name, or several with the mode EXCLUSIVE");
    }
    if (Results.endsUnseen(method)) {
      throw new IllegalArgumentException(
          "its lock would be released before its work is done; return a CompletableFuture, a Mono or a Flux");
    }
  }

  private DistributedLock lock(@Nullable Object[] arguments) {
    Baton baton = app.baton().get();
    if (names.size() > 1) {
      return baton.lockAll(names.stream().map(name -> name.fill(arguments)).toList());
    }
    String name = names.get(0).fill(arguments);
    return switch (mode) {
      case EXCLUSIVE -> baton.lock(name);
      case FAIR -> baton.fairLock(name);
      case READ -> baton.readWriteLock(name).read();
      case WRITE -> baton.readWriteLock(name).write();
    };
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It is returned, as the method's result.
  public @Nullable Object around(@Nullable Object[] arguments, Rest rest) throws Exception {
    DistributedLock lock = lock(arguments);
    if (publishes) {
      return Publishers.locked(result, () -> lock.acquireAsync(wait), rest, app.unfinished());
    }
    app.unfinished().begin();
    boolean[] entered = {false};
    try {
      if (CompletionStage.class.isAssignableFrom(result)) {
        Lease lease = lock.acquire(wait);
        entered[0] = true;
        return untilComplete(lease, rest);
      }
      return lock.call(
              wait,
              lease -> {
                entered[0] = true;
                return Optional.ofNullable(Running.under(lease, rest));
              })
          .orElse(null);
    } catch (InterruptedException e) {
      if (entered[0]) {
        throw e;
      }
      Thread.currentThread().interrupt(); // The method may not be able to throw it.
      throw new BatonException(String.valueOf(e.getMessage()), e);
    } finally {
      app.unfinished().end();
    }
  }

  /** Cancelling the result does not stop the work, so it does not end the hold either. */
  private @Nullable CompletableFuture<?> untilComplete(Lease lease, Rest rest) throws Exception {
    CompletionStage<?> work;
    try {
      work = (CompletionStage<?>) Running.under(lease, rest);
    } catch (Exception | Error e) {
      try (lease) {
        throw e;
      }
    }
    if (work == null) {
      lease.close();
      return null;
    }
    app.unfinished().begin();
    CompletableFuture<@Nullable Object> done = new CompletableFuture<>();
    var unused =
        work.handle(
            (value, failure) ->
                lease
                    .closeAsync()
                    .whenComplete(
                        (closed, lost) -> {
                          app.unfinished().end();
                          if (failure == null && lost == null) {
                            done.complete(value);
                          } else {
                            done.completeExceptionally(failure == null ? lost : failure);
                          }
                        }));
    return done;
  }
}
