package dev.baton;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.engine.UnsafeServerException;
import dev.baton.redis.Connector;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

class StartTest {
  private static final String REASON = "this server is not safe";

  private final Queue<Runnable> attempts = new ConcurrentLinkedQueue<>();

  private Start start(boolean patient, Throwable... failures) {
    for (Throwable failure : List.of(failures)) {
      attempts.add(
          () -> {
            if (failure instanceof Error error) {
              throw error;
            }
            throw (RuntimeException) failure;
          });
    }
    Connector unused =
        (Connector)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connector.class},
                (proxy, method, arguments) -> null);
    return new Start(
        unused,
        () -> {
          attempts.remove().run();
          throw new AssertionError();
        },
        patient);
  }

  @Test
  void aRefusalAtOnceIsAPlainException() {
    assertThatThrownBy(() -> start(false, new UnsafeServerException(REASON)))
        .isExactlyInstanceOf(BatonException.class)
        .hasMessage(REASON);
  }

  @Test
  void connectingOutlastsEveryFailureButARefusal() throws Exception {
    Start start =
        start(
            true,
            new RedisUnavailableException("down"),
            new StackOverflowError(),
            new BatonException("wrong password"),
            new UnsafeServerException(REASON),
            new BatonException("an attempt too many"));
    long deadlineNanos = System.nanoTime() + SECONDS.toNanos(5);
    while (attempts.size() > 1 && System.nanoTime() - deadlineNanos < 0) {
      Thread.sleep(10);
    }
    Thread.sleep(400);

    assertThat(attempts).hasSize(1);
    assertThat(start.notYet()).isExactlyInstanceOf(BatonException.class).hasMessage(REASON);
    long beganNanos = System.nanoTime();
    assertThatThrownBy(start::await).isExactlyInstanceOf(BatonException.class).hasMessage(REASON);
    assertThat(System.nanoTime() - beganNanos).isLessThan(SECONDS.toNanos(1));
    start.close();
    assertThatThrownBy(start::await).isInstanceOf(IllegalStateException.class);
  }
}
