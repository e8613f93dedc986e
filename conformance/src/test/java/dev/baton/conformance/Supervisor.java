package dev.baton.conformance;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Runs each test in a thread group of its own. Threads inherit their group, so those that a test's
 * Batons leave behind can be told from those of the tests running beside it.
 */
final class Supervisor implements InvocationInterceptor {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(90);

  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    Scenario scenario = (Scenario) context.getRequiredTestInstance();
    ThreadGroup group = new ThreadGroup(context.getDisplayName());
    CompletableFuture<Optional<Throwable>> failure = new CompletableFuture<>();
    Runnable body =
        () -> {
          try {
            test.proceed();
            scenario.verifyNothingIsLeft();
            failure.complete(Optional.empty());
          } catch (Throwable thrown) {
            failure.complete(Optional.of(thrown));
          }
        };
    Thread thread = new Thread(group, body, "test");
    thread.setDaemon(true);
    thread.start();
    try {
      Optional<Throwable> thrown = failure.get(TIME_LIMIT.toSeconds(), SECONDS);
      if (thrown.isPresent()) {
        throw thrown.get();
      }
    } catch (TimeoutException e) {
      throw new AssertionError("the test waited in vain, with these threads:" + stacks(group), e);
    }
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    interceptTestMethod(test, method, context);
  }

  static List<Thread> threadsOf(ThreadGroup group) {
    Thread[] threads = new Thread[group.activeCount() + 100];
    return Arrays.asList(threads).subList(0, group.enumerate(threads));
  }

  private static String stacks(ThreadGroup group) {
    StringBuilder text = new StringBuilder();
    for (Thread thread : threadsOf(group)) {
      text.append("\n").append(thread.getName());
      Stream.of(thread.getStackTrace()).limit(12).forEach(at -> text.append("\n    ").append(at));
    }
    return text.toString();
  }
}
