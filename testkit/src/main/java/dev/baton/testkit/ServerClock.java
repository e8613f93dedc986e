package dev.baton.testkit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The wall clock of one process: libfaketime adds an offset that it reads from a file. */
final class ServerClock {
  private static final long STALE_NANOS = 2_000_000;

  private final Path library;
  private final Path offsetFile;
  private Duration offset = Duration.ZERO;

  ServerClock(Path directory) {
    library =
        findLibrary(System.getenv())
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "a server with its own clock needs libfaketime on Linux; install it, or"
                            + " name libfaketime.so.1 in LIBFAKETIME"));
    offsetFile = directory.resolve("clock-offset");
    step(Duration.ZERO);
  }

  static Optional<Path> findLibrary(Map<String, String> environment) {
    String chosen = environment.getOrDefault("LIBFAKETIME", "");
    Stream<Path> candidates =
        chosen.isEmpty()
            ? Stream.of(
                    "/usr/lib/" + architecture() + "-linux-gnu",
                    "/usr/lib64",
                    "/usr/lib",
                    "/usr/local/lib")
                .map(directory -> Path.of(directory, "faketime", "libfaketime.so.1"))
            : Stream.of(Path.of(chosen).toAbsolutePath());
    return candidates.filter(Files::isRegularFile).findFirst();
  }

  /** Adds the settings that give this clock to a process. */
  void configure(Map<String, String> environment) {
    // With libc next, its malloc wins. A shared jemalloc and libfaketime deadlock as they start.
    environment.put("LD_PRELOAD", library + " libc.so.6");
    environment.keySet().removeIf(name -> name.startsWith("FAKETIME"));
    environment.put("FAKETIME_TIMESTAMP_FILE", offsetFile.toString());
    environment.put("FAKETIME_NO_CACHE", "1");
    environment.put("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    environment.put("NO_FAKE_STAT", "1");
  }

  synchronized void step(Duration by) {
    Duration next = offset.plus(by);
    String seconds = BigDecimal.valueOf(next.toNanos(), 9).toPlainString();
    try {
      // Renamed into place, so that the process never reads half a number.
      Path draft = offsetFile.resolveSibling("clock-offset.new");
      Files.writeString(draft, (next.isNegative() ? "" : "+") + seconds + "\n");
      Files.move(draft, offsetFile, ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException("could not step the clock", e);
    }
    offset = next;
    // Valkey reads the wall clock only about once a millisecond.
    for (long beganNanos = System.nanoTime(); System.nanoTime() - beganNanos < STALE_NANOS; ) {
      LockSupport.parkNanos(STALE_NANOS);
    }
  }

  synchronized Duration offset() {
    return offset;
  }

  /** libfaketime removes these only at a clean exit, and needs their names only at the start. */
  static void unlinkSharedMemory(Process process) throws IOException {
    Files.deleteIfExists(Path.of("/dev/shm", "faketime_shm_" + process.pid()));
    Files.deleteIfExists(Path.of("/dev/shm", "sem.faketime_sem_" + process.pid()));
  }

  private static String architecture() {
    String name = System.getProperty("os.arch");
    return name.equals("amd64") ? "x86_64" : name;
  }
}
