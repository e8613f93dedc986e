package dev.baton.engine.lane;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import dev.baton.redis.ErrorReply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection to a primary, with what has been learned about the server at its far end. */
final class Link implements AutoCloseable {
  private static final byte[] MGET = bytes("MGET");
  private static final byte[] EVAL = bytes("EVAL");
  private static final byte[] EVALSHA = bytes("EVALSHA");
  private static final String SCRIPTS_SEE_INFO =
      "return type(redis.pcall('INFO', 'replication')) == 'string' and 1 or 0";

  final Address node;

  /** Whether the node is part of a Cluster. */
  final boolean cluster;

  private final Connection connection;
  private final Set<Script> cached = ConcurrentHashMap.newKeySet();

  /**
   * The last argument of every call. Empty, unless the server bars INFO in scripts: then it is the
   * server's identity, as read when this link was opened. A ">" before it marks a call after ASK.
   */
  private final byte[] history;

  private Link(Address node, Connection connection, Duration timeout) throws IOException {
    this.node = node;
    this.connection = connection;
    Map<String, String> info = Commands.info(connection, timeout);
    cluster = "1".equals(info.get("cluster_enabled"));
    if (info.containsKey("sentinel_masters")) {
      throw new ErrorReply("BATON it is a Sentinel, which takes a redis-sentinel:// URI");
    }
    if (!cluster && !"master".equals(info.get("role"))) {
      throw new ErrorReply("READONLY it is a replica, and Baton needs the primary");
    }
    tryRights(timeout);
    boolean barred = Long.valueOf(0).equals(ask(timeout, "EVAL", SCRIPTS_SEE_INFO, "0"));
    String identity = "";
    for (String name : List.of("role", "run_id", "master_replid", "master_replid2")) {
      identity += name + ":" + info.getOrDefault(name, "") + "\r\n";
    }
    history = bytes(barred ? identity : "");
  }

  /** Tries what would otherwise be denied only at a second call, or once a slot moves. */
  private void tryRights(Duration timeout) throws IOException {
    if (cluster) {
      ask(timeout, "ASKING");
    }
    try {
      ask(timeout, "EVALSHA", "0".repeat(40), "0");
    } catch (ErrorReply error) {
      if (!error.text().startsWith("NOSCRIPT")) {
        throw error;
      }
    }
  }

  static Link open(Connector connector, Address node, Duration timeout) throws IOException {
    Connection connection = connector.connect(node, timeout);
    try {
      return new Link(node, connection, timeout);
    } catch (IOException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  void write(List<Call> calls) throws IOException {
    List<byte[][]> commands = new ArrayList<>(calls.size());
    for (Call call : calls) {
      commands.add(command(call, history));
    }
    connection.write(commands);
  }

  boolean isReplyPending() {
    return connection.isReplyPending();
  }

  /** Reads the reply to the oldest call written. */
  Object read(Duration timeout) throws IOException {
    try {
      Object reply = connection.read(timeout);
      if (reply instanceof byte[] || reply instanceof List) {
        return reply;
      }
      throw new IOException("a script's reply was not a string");
    } catch (ErrorReply error) {
      // Whatever the error, the script may not have been cached.
      cached.clear();
      throw error;
    }
  }

  /** Runs a call on a node that is importing its key. The link must be idle. */
  Object callImporting(Call call, Duration timeout) throws IOException {
    ask(timeout, "ASKING");
    connection.write(List.<byte[][]>of(command(call, bytes(">" + Commands.text(history)))));
    return read(timeout);
  }

  @Nullable Object ask(Duration timeout, String... words) throws IOException {
    return Commands.ask(connection, timeout, words);
  }

  private byte[][] command(Call call, byte[] history) {
    List<byte[]> words = call.words();
    Script script = call.script();
    if (script == null) {
      return Stream.concat(Stream.of(MGET), words.stream().limit(call.keyCount()))
          .toArray(byte[][]::new);
    }
    byte[][] command = new byte[words.size() + 4][];
    boolean first = !cached.contains(script) && cached.add(script);
    command[0] = first ? EVAL : EVALSHA;
    command[1] = first ? script.source : script.sha;
    command[2] = bytes(Integer.toString(call.keyCount()));
    for (int i = 0; i < words.size(); i++) {
      command[3 + i] = words.get(i);
    }
    command[command.length - 1] = history;
    return command;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Override
  public void close() {
    connection.close();
  }
}
