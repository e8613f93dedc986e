package dev.baton.testkit;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds a redis-server: the one that is asked for, else an installed one, else a packaged one. */
final class RedisBinary {
  private static @Nullable String found;

  private RedisBinary() {}

  static synchronized String path() throws IOException {
    if (found == null) {
      found = find(System.getenv());
    }
    return found;
  }

  static String find(Map<String, String> environment) throws IOException {
    String chosen = environment.getOrDefault("REDIS_SERVER", "");
    if (!chosen.isEmpty()) {
      return chosen;
    }
    Optional<Path> installed =
        Arrays.stream(environment.getOrDefault("PATH", "").split(File.pathSeparator))
            .filter(directory -> !directory.isEmpty())
            .map(directory -> Path.of(directory, "redis-server"))
            .filter(Files::isExecutable)
            .findFirst();
    return (installed.isPresent() ? installed.get() : unpack()).toString();
  }

  private static Path unpack() throws IOException {
    String platform = System.getProperty("os.name") + " " + System.getProperty("os.arch");
    String resource =
        switch (platform) {
          case "Linux amd64" -> "/redis-server-6.2.6-v5-linux-amd64";
          case "Linux aarch64" -> "/redis-server-6.2.7-linux-arm64";
          case "Mac OS X x86_64" -> "/redis-server-6.2.6-v5-darwin-amd64";
          case "Mac OS X aarch64" -> "/redis-server-6.2.6-v5-darwin-arm64";
          default -> throw noneFor(platform);
        };
    try (InputStream packaged = RedisBinary.class.getResourceAsStream(resource)) {
      if (packaged == null) {
        throw noneFor(platform);
      }
      Path binary = Cleanup.newDirectory().resolve("redis-server");
      Files.copy(packaged, binary);
      return Files.setPosixFilePermissions(binary, PosixFilePermissions.fromString("rwx------"));
    }
  }

  private static IllegalStateException noneFor(String platform) {
    return new IllegalStateException(
        "no redis-server is packaged for "
            + platform
            + "; put Redis 6.2 or later on the PATH, or name its binary in REDIS_SERVER");
  }
}
