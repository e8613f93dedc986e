package dev.baton.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Processes and directories that go when this JVM exits, unless they have gone before. */
final class Cleanup {
  private static final Set<Process> processes = ConcurrentHashMap.newKeySet();
  private static final Set<Path> directories = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::removeAll, "testkit-cleanup"));
  }

  private Cleanup() {}

  static Process start(ProcessBuilder builder) throws IOException {
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  /** Sends SIGKILL, which also ends a frozen process, and waits for the end. */
  static void kill(Process process) {
    // Through the handle, because Process itself would also discard output that is still unread.
    process.toHandle().destroyForcibly();
    process.onExit().join();
    processes.remove(process);
  }

  static Path newDirectory() throws IOException {
    Path directory = Files.createTempDirectory("baton-testkit-");
    directories.add(directory);
    return directory;
  }

  static void delete(Path directory) {
    if (!directories.remove(directory)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("could not delete " + directory, e);
    }
  }

  private static void removeAll() {
    processes.forEach(Cleanup::kill);
    directories.forEach(Cleanup::delete);
  }
}
