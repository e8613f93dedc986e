package dev.baton.spring.advice;

import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;

/**
 * What a method's return type says about when its work ends. By name, as the libraries are
 * optional.
 */
enum ResultKind {
  VALUE,
  STAGE,
  MONO,
  FLUX,
  /** Spring shows these two to advice as a Mono and a Flux. */
  SUSPEND,
  SUSPEND_FLOW,
  FLOW,
  /** The work may go on after the method returns, with no end that Baton can see. */
  UNSEEN;

  private static final String UNSEEN_TYPES =
      ".*\\.(DeferredResult|WebAsyncTask)|(io.reactivex|io.smallrye.mutiny|kotlinx.coroutines).*";

  static ResultKind of(Method method) {
    ResultKind returned = of(new MethodParameter(method, -1).getParameterType());
    if (!KotlinDetector.isSuspendingFunction(method)) {
      return returned;
    }
    return returned == VALUE ? SUSPEND : returned == FLOW ? SUSPEND_FLOW : UNSEEN;
  }

  private static ResultKind of(Class<?> type) {
    return switch (type.getName()) {
      case "reactor.core.publisher.Mono" -> MONO;
      case "reactor.core.publisher.Flux", "org.reactivestreams.Publisher" -> FLUX;
      case "kotlinx.coroutines.flow.Flow" -> FLOW;
      case "java.util.concurrent.CompletableFuture", "java.util.concurrent.CompletionStage" ->
          STAGE;
      default ->
          Future.class.isAssignableFrom(type)
                  || CompletionStage.class.isAssignableFrom(type)
                  || type == Callable.class
                  || type.getName().matches(UNSEEN_TYPES)
              ? UNSEEN
              : VALUE;
    };
  }

  boolean isReactive() {
    return this != VALUE && this != STAGE && this != UNSEEN;
  }
}
