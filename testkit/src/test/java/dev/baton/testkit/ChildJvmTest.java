package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Test
  void answersExceptWhileFrozenOrDead() throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(Echo.class, "got ")) {
      child.send("锁");
      assertThat(child.readLine(PATIENCE)).isEqualTo("got 锁");

      child.freeze();
      child.send("more");
      assertThatThrownBy(() -> child.readLine(Duration.ofMillis(200)))
          .hasMessageContaining("printed no line");
      child.thaw();
      assertThat(child.readLine(PATIENCE)).isEqualTo("got more");

      child.kill();
      assertThatThrownBy(() -> child.readLine(PATIENCE)).hasMessageContaining("has ended");
    }
  }

  @Test
  void crashIsReportedWithItsStackTrace() {
    try (ChildJvm child = ChildJvm.start(Echo.class)) {
      assertThatThrownBy(() -> child.readLine(PATIENCE))
          .hasMessageContaining("ArrayIndexOutOfBoundsException");
    }
  }

  static final class Echo {
    public static void main(String[] args) {
      String prefix = args[0];
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> System.out.println(prefix + line));
    }
  }
}
