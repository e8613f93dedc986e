package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.baton.Baton;
import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A Redis, clients on it, and bin/baton as a real process. Each test ends what it has started. */
abstract class Terminals {
  static final Duration LONG = Duration.ofSeconds(30);
  static final Duration LEASE = Duration.ofSeconds(4);

  @TempDir Path folder;
  final RedisServer redis = RedisServer.start();
  final Map<String, String> environment = new HashMap<>(Map.of("BATON_REDIS", redis.uri()));
  private final Deque<AutoCloseable> resources = new ArrayDeque<>(List.of(redis));

  final <T extends AutoCloseable> T closeLater(T resource) {
    resources.addFirst(resource);
    return resource;
  }

  @AfterEach
  final void closeEverything() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
  }

  final Baton connect(String application) {
    return connect(application, redis.uri(), LEASE);
  }

  final Baton connect(String application, String uri, Duration lease) {
    return closeLater(
        Baton.builder().uri(uri).application(application).lease(lease).skipRecovery().build());
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(20))
        .atMost(LONG);
  }

  /** Starts a shell script, in which {@code baton} is on the PATH. It is UTF-8 in any locale. */
  final Running start(String script) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "script", ".sh"), script);
    Path out = Files.createTempFile(folder, "out", "");
    Path err = Files.createTempFile(folder, "err", "");
    ProcessBuilder shell = new ProcessBuilder("sh", file.toString()).directory(folder.toFile());
    Map<String, String> variables = shell.environment();
    variables.keySet().removeIf(name -> name.matches("BATON_.*|LC_.*|LANG|.*JAVA.*_OPTIONS"));
    variables.merge(
        "PATH", Path.of("../bin").toAbsolutePath().toString(), (old, bin) -> bin + ":" + old);
    variables.put("BATON_JAR", Path.of("target/baton.jar").toAbsolutePath().toString());
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    variables.putAll(environment);
    return closeLater(
        new Running(
            shell.redirectOutput(out.toFile()).redirectError(err.toFile()).start(), out, err));
  }

  /** Runs a script, and asserts its exit code and that it shows no stack trace. */
  final Running run(int exit, String script) throws Exception {
    return start(script).ends(exit);
  }

  record Running(Process process, Path outFile, Path errFile) implements AutoCloseable {
    String out() throws IOException {
      return new String(Files.readAllBytes(outFile), UTF_8);
    }

    String err() throws IOException {
      return new String(Files.readAllBytes(errFile), UTF_8);
    }

    JsonObject json() throws IOException {
      return JsonParser.parseString(out()).getAsJsonObject();
    }

    Running prints(String text) {
      eventually()
          .untilAsserted(() -> assertThat(out()).as("with errors: %s", err()).contains(text));
      return this;
    }

    Running ends(int exit) throws Exception {
      assertThat(process.waitFor(60, SECONDS)).as("it has ended").isTrue();
      assertThat(process.exitValue()).as("the exit code after: %s%s", out(), err()).isEqualTo(exit);
      assertThat(err()).doesNotContain("\tat ");
      return this;
    }

    void signal(String name) throws Exception {
      new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start().waitFor();
    }

    @Override
    public void close() {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
