package dev.baton.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives a test class a real Redis. Its methods can take a {@link dev.baton.Baton} and a {@link
 * TestRedis} as parameters. In plain JUnit each test has its own. In a Spring test they are beans,
 * and last as long as the application context.
 */
@Documented
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(BatonExtension.class)
public @interface BatonTest {
  /** The lease. It is short because {@link TestRedis#loseLeases} takes this long. */
  long leaseMillis() default 2000;
}
