package dev.baton.spring.advice;

import static java.util.Objects.requireNonNull;

import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.ThreadContextElementKt;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** All that needs Kotlin on the class path. */
final class Coroutines {
  private Coroutines() {}

  /** Spring runs a suspend function in the context of its last argument. */
  static @Nullable Object[] withFrame(
      @Nullable Object[] arguments, LeaseContext.@Nullable Frame frame) {
    @SuppressWarnings("unchecked")
    Continuation<Object> caller =
        (Continuation<Object>) requireNonNull(arguments[arguments.length - 1]);
    CoroutineContext context = caller.getContext().plus(contextOf(frame));
    @Nullable Object[] passed = arguments.clone();
    passed[passed.length - 1] =
        new Continuation<Object>() {
          @Override
          public CoroutineContext getContext() {
            return context;
          }

          @Override
          public void resumeWith(Object result) {
            caller.resumeWith(result);
          }
        };
    return passed;
  }

  /** Sets the frame on whichever thread the coroutine resumes. */
  private static CoroutineContext contextOf(LeaseContext.@Nullable Frame frame) {
    return frame == null
        ? EmptyCoroutineContext.INSTANCE
        : ThreadContextElementKt.asContextElement(LeaseContext.FRAME, frame);
  }

  static Publisher<?> toFlux(Object flow, LeaseContext.@Nullable Frame frame) {
    return ReactorFlowKt.asFlux((Flow<?>) flow, contextOf(frame));
  }

  static Object toFlow(Publisher<Object> work) {
    return ReactiveFlowKt.asFlow(work);
  }
}
