package dev.baton.spring.advice;

import org.jspecify.annotations.Nullable;

/** What one annotation does around the rest of a call. */
interface Interceptor {
  /** One call of a bean. It can proceed again, as a publisher does. */
  interface Call {
    @Nullable Object target();

    @Nullable Object[] arguments();

    /** Runs the further interceptors, and then the method. */
    @Nullable Object proceed(@Nullable Object[] arguments) throws Exception;
  }

  @Nullable Object around(Call call) throws Exception;
}
