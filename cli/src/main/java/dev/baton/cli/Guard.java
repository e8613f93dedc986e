package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * A second, small JVM that ends a command if {@code baton run} is killed or stands still, since the
 * lock would then pass on with the command still running. It gets a line on its standard input
 * again and again, and answers with a byte when something happens.
 */
final class Guard implements AutoCloseable {
  // Its JVM may print too, but no control characters.
  private static final char INTERRUPTED = 1;
  private static final char STRUCK = 2;
  private static final long ECHO_NANOS = MILLISECONDS.toNanos(100);

  private final ProcessBuilder jvm;
  private Process process;
  private boolean struck;
  private boolean interrupted;

  Guard(ProcessTree tree, Duration lease) throws IOException {
    jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Guard.class.getName(),
                tree.mark,
                lease.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    // Options meant for the user's own JVMs could keep this one from starting.
    jvm.environment()
        .keySet()
        .removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    process = jvm.start();
  }

  /** Replaces a guard that someone has killed. */
  synchronized void beat(Process command) {
    try {
      process = hasStruck() || process.isAlive() ? process : jvm.start();
      process.getOutputStream().write((command.pid() + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException gone) {
      // The next beat tries again.
    }
  }

  /**
   * Ctrl-C goes to the whole process group, the command included. Passing it on would count as a
   * second one, which many programs take as an order to quit without cleaning up.
   */
  synchronized boolean wasInterruptedToo() {
    long deadlineNanos = System.nanoTime() + ECHO_NANOS;
    while (System.nanoTime() - deadlineNanos < 0) {
      hear();
      if (interrupted) {
        interrupted = false;
        return true;
      }
      LockSupport.parkNanos(1_000_000);
    }
    return false;
  }

  synchronized boolean hasStruck() {
    hear();
    return struck;
  }

  private void hear() {
    try {
      InputStream in = process.getInputStream();
      String said = new String(in.readNBytes(in.available()), UTF_8);
      struck |= said.indexOf(STRUCK) >= 0;
      interrupted |= said.indexOf(INTERRUPTED) >= 0;
    } catch (IOException closed) {
      // Then it has no more to say.
    }
  }

  @Override
  public synchronized void close() {
    process.destroyForcibly();
  }

  public static void main(String[] arguments) throws InterruptedException {
    Signals.handle("INT", number -> say(INTERRUPTED));
    for (String name : List.of("HUP", "TERM", "USR1", "USR2", "TSTP", "TTIN", "TTOU")) {
      Signals.handle(name, number -> {});
    }
    ProcessTree tree = new ProcessTree(arguments[0]);
    Duration lease = Duration.parse(arguments[1]);
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    Thread listener =
        new Thread(
            () -> {
              new BufferedReader(new InputStreamReader(System.in, UTF_8))
                  .lines()
                  .forEach(heard::add);
              heard.add("");
            });
    listener.setDaemon(true);
    listener.start();
    // The last heartbeat was at most a third of a lease before the silence began.
    String pid = heard.take();
    if (!pid.isEmpty()) {
      ProcessHandle.of(Long.parseLong(pid)).ifPresent(tree::add);
      tree.rehearse();
    }
    while (pid != null && !pid.isEmpty()) {
      pid = heard.poll(lease.toMillis() / 2, MILLISECONDS);
    }
    say(STRUCK);
    tree.end(lease.dividedBy(40));
  }

  private static void say(char letter) {
    System.out.print(letter);
    System.out.flush();
  }
}
