package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** Runs the short programs that the kit relies on. */
final class Programs {
  private Programs() {}

  /** The path of a program that comes with the running JDK. */
  static String ofJdk(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Uses the shell's own kill, because small images have no other. */
  static void signal(Process process, String signal) {
    if (!process.isAlive()) {
      throw new IllegalStateException("process " + process.pid() + " has ended");
    }
    run("sh", "-c", "kill -s " + signal + " " + process.pid());
  }

  /**
   * The signal only takes effect once the process is next scheduled. On Linux this waits for that.
   */
  static void freeze(Process process) {
    signal(process, "STOP");
    Path status = Path.of("/proc", Long.toString(process.pid()), "status");
    try {
      for (int i = 0; i < 5_000 && !Files.readString(status).contains("State:\tT"); i++) {
        LockSupport.parkNanos(1_000_000);
      }
    } catch (IOException noProc) {
      // Another system, or the process has ended.
    }
  }

  static void run(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(command[0] + " failed: " + output);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("could not run " + command[0], e);
    }
  }
}
