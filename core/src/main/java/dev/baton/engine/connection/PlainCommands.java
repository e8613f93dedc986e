package dev.baton.engine.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plain commands on an idle connection, and the shapes of their replies. */
public final class PlainCommands {
  private PlainCommands() {}

  /** Sends one command, and waits for its reply. */
  public static @Nullable Object ask(Connection connection, Duration timeout, String... words)
      throws IOException {
    byte[][] command =
        Arrays.stream(words).map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
    connection.write(List.<byte[][]>of(command));
    return connection.read(timeout);
  }

  /** The fields of INFO's default sections. */
  public static Map<String, String> info(Connection connection, Duration timeout)
      throws IOException {
    return fields(ask(connection, timeout, "INFO", "default"));
  }

  static Map<String, String> fields(@Nullable Object info) {
    Map<String, String> fields = new HashMap<>();
    text(info)
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    return fields;
  }

  public static String text(@Nullable Object reply) {
    return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(reply);
  }

  public static List<?> list(@Nullable Object reply) {
    return reply instanceof List<?> list ? list : List.of();
  }

  public static String field(@Nullable Object namesAndValues, String name) {
    List<String> words = list(namesAndValues).stream().map(PlainCommands::text).toList();
    return words.get(words.indexOf(name) + 1);
  }

  /** Takes the next length from a script's reply, and that many bytes. */
  public static ByteBuffer sized(ByteBuffer reply) {
    int length = reply.getInt();
    ByteBuffer piece = reply.slice(reply.position(), length);
    reply.position(reply.position() + length);
    return piece;
  }

  /** A Cluster leaves the host out where it is the one that the client already uses. */
  public static Address seenFrom(Address node, @Nullable Object host, Object port) {
    return address(host == null || text(host).isEmpty() ? node.host() : host, port);
  }

  public static Address address(Object host, Object port) {
    return new Address(text(host), Integer.parseInt(text(port)));
  }
}
