package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A main class in a process of its own, on this JVM's class path, to be talked to in lines, frozen
 * and killed. It ends when it is closed or this JVM exits.
 */
public final class ChildJvm implements AutoCloseable {
  /** A child in a test is short-lived, so it is tuned to start quickly. */
  private static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  /** Its standard output. An empty element marks the end. */
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  private final Path directory = Cleanup.newDirectory();
  private final Path errorLog = directory.resolve("stderr");
  private final Process process;

  private ChildJvm(List<String> command) throws IOException {
    process = Cleanup.start(new ProcessBuilder(command).redirectError(errorLog.toFile()));
  }

  /** Starts {@code main} in a JVM that favours a quick start over peak speed. */
  public static ChildJvm start(Class<?> main, String... arguments) {
    return start(QUICK_START, main, arguments);
  }

  /** Starts {@code main} in a JVM with just these options. */
  public static ChildJvm start(List<String> jvmOptions, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command, Programs.ofJdk("java"), "-cp", System.getProperty("java.class.path"));
    Collections.addAll(command, "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8");
    command.addAll(jvmOptions);
    command.add(main.getName());
    Collections.addAll(command, arguments);
    try {
      ChildJvm child = new ChildJvm(command);
      Threads.start("child-" + child.pid(), child::collectLines);
      return child;
    } catch (IOException e) {
      throw new UncheckedIOException("could not start " + main.getName(), e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Writes a line to its standard input. */
  public void send(String line) {
    try {
      Writer input = process.outputWriter(UTF_8);
      input.write(line + "\n");
      input.flush();
    } catch (IOException e) {
      throw failure("takes no more input");
    }
  }

  /**
   * The next line of its standard output.
   *
   * @throws IllegalStateException if none comes in time; the message has its standard error
   */
  public String readLine(Duration timeout) throws InterruptedException {
    Optional<String> line = lines.poll(timeout.toNanos(), NANOSECONDS);
    if (line == null) {
      throw failure("printed no line in " + timeout.toMillis() + " ms");
    }
    if (line.isEmpty()) {
      lines.add(line);
      throw failure("has ended");
    }
    return line.get();
  }

  /** Waits for it to end by itself, and returns its exit code. */
  public int awaitExit(Duration timeout) throws InterruptedException {
    if (!process.waitFor(timeout.toNanos(), NANOSECONDS)) {
      throw failure("still runs after " + timeout.toMillis() + " ms");
    }
    return process.exitValue();
  }

  /** What it has written to its standard error so far. */
  public String errors() {
    try {
      return new String(Files.readAllBytes(errorLog), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends it with SIGKILL, so no shutdown hook runs. */
  public void kill() {
    Cleanup.kill(process);
  }

  /** Stops it with SIGSTOP, as a long pause for garbage collection would. */
  public void freeze() {
    Programs.freeze(process);
  }

  /** Lets a frozen JVM go on. */
  public void thaw() {
    Programs.signal(process, "CONT");
  }

  /** Kills it if it still runs. */
  @Override
  public void close() {
    kill();
    Cleanup.delete(directory);
  }

  private void collectLines() throws IOException {
    try (BufferedReader output = process.inputReader(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        lines.add(Optional.of(line));
      }
    } finally {
      lines.add(Optional.empty());
    }
  }

  private IllegalStateException failure(String what) {
    return new IllegalStateException(
        "child JVM " + pid() + " " + what + "; its standard error:\n" + errors());
  }
}
