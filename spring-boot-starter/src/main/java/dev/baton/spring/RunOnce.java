package dev.baton.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Beside {@code @Scheduled}: only one process runs each firing. With a rate or a delay, that is one
 * run in each stretch of that length.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface RunOnce {
  /** The name of the job. By default, the class and the method. */
  String value() default "";
}
