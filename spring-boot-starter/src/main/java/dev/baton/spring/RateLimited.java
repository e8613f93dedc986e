package dev.baton.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Takes a permit before each call, or throws {@link RateLimitedException}. */
@Documented
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface RateLimited {
  /**
   * One rate or several, such as {@code "5/10s"}. They are token buckets, charged all or nothing.
   */
  String[] value();

  /**
   * Who is limited, as a template like those of {@link WithLock}. By default, all callers together.
   */
  String key() default "*";

  /** Methods with one name share their permits. By default, the class and the method. */
  String name() default "";
}
