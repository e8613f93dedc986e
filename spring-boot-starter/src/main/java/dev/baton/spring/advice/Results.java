package dev.baton.spring.advice;

import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** What a method's return type says about when its work ends. By name, as Reactor is optional. */
final class Results {
  private Results() {}

  static boolean isPublisher(Class<?> result) {
    return result
        .getName()
        .matches("reactor.core.publisher.(Mono|Flux)|org.reactivestreams.Publisher");
  }

  /** Whether the work may go on after the method returns, with no end that Baton can see. */
  static boolean endsUnseen(Method method) {
    Class<?> result = method.getReturnType();
    return (Future.class.isAssignableFrom(result) && result != CompletableFuture.class)
        || result == Callable.class
        || result
            .getName()
            .matches(
                ".*\\.(DeferredResult|WebAsyncTask)|(io.reactivex|io.smallrye.mutiny|kotlinx.coroutines).*")
        || Stream.of(method.getParameterTypes())
            .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"));
  }
}
