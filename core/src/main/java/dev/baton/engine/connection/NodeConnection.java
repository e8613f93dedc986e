package dev.baton.engine.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import dev.baton.redis.ErrorReply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection to a primary, with what has been learned about the server at its far end. */
public final class NodeConnection implements AutoCloseable {
  private static final byte[] MGET = bytes("MGET");
  private static final byte[][] INFO = {bytes("INFO"), bytes("default")};
  private static final byte[] EVAL = bytes("EVAL");
  private static final byte[] EVALSHA = bytes("EVALSHA");
  private static final String SCRIPTS_SEE_INFO =
      "return type(redis.pcall('INFO', 'replication')) == 'string' and 1 or 0";

  public final Address node;

  /** Whether the node is part of a Cluster. */
  public final boolean cluster;

  private final Connection connection;
  private final Set<Script> cached = ConcurrentHashMap.newKeySet();

  /**
   * The server's identity when this connection was opened, if scripts cannot read it; else empty.
   */
  private final String identity;

  /** The last argument of every call, which history.lua reads. */
  private final byte[] history;

  private NodeConnection(
      Address node, Connection connection, OptionalInt database, Duration timeout)
      throws IOException {
    this.node = node;
    this.connection = connection;
    Map<String, String> info = PlainCommands.info(connection, timeout);
    cluster = "1".equals(info.get("cluster_enabled"));
    if (info.containsKey("sentinel_masters")) {
      throw new ErrorReply("BATON it is a Sentinel, which takes a redis-sentinel:// URI");
    }
    if (!cluster && !"master".equals(info.get("role"))) {
      throw new ErrorReply("READONLY it is a replica, and Baton needs the primary");
    }
    tryPermissions(timeout);
    boolean barred = Long.valueOf(0).equals(ask(timeout, "EVAL", SCRIPTS_SEE_INFO, "0"));
    identity = barred ? identity(info) : "";
    history =
        bytes((database.isPresent() ? database.getAsInt() : database(timeout)) + ":" + identity);
  }

  private NodeConnection(Address node, Connection connection, NodeConnection earlier) {
    this.node = node;
    this.connection = connection;
    this.cluster = earlier.cluster;
    this.identity = earlier.identity;
    this.history = earlier.history;
  }

  /** Dials again and asks nothing. A script that checks the server finds out if it is another. */
  public NodeConnection reopen(Connector connector, Address node, Duration timeout)
      throws IOException {
    return new NodeConnection(node, connector.connect(node, timeout), this);
  }

  private static String identity(Map<String, String> info) {
    return Stream.of(
            "role",
            "run_id",
            "master_replid",
            "master_replid2",
            "connected_slaves",
            "repl_backlog_active")
        .map(name -> name + ":" + info.getOrDefault(name, "") + "\r\n")
        .collect(Collectors.joining());
  }

  /** For a client that does not disclose it. One that may not select any is on the first. */
  private int database(Duration timeout) throws IOException {
    if (cluster) {
      return 0;
    }
    try {
      String client = PlainCommands.text(ask(timeout, "CLIENT", "INFO"));
      return Integer.parseInt(client.replaceFirst("(?s).*? db=(\\d+) .*", "$1"));
    } catch (ErrorReply denied) {
      try {
        ask(timeout, "SELECT", "none");
      } catch (ErrorReply error) {
        if (RedisErrors.isDenial(error)) {
          return 0;
        }
      }
      throw new ErrorReply(
          "BATON this user lacks permission for CLIENT INFO, which tells Baton the database of the"
              + " application's client. Grant it, or give Baton a URI");
    }
  }

  /** Tries what would otherwise be denied only at a second call, or once a slot moves. */
  private void tryPermissions(Duration timeout) throws IOException {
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

  public static NodeConnection open(Connector connector, Address node, Duration timeout)
      throws IOException {
    Connection connection = connector.connect(node, timeout);
    try {
      return new NodeConnection(node, connection, connector.database(), timeout);
    } catch (Throwable e) {
      connection.close();
      throw e;
    }
  }

  public void write(List<ScriptCall> calls) throws IOException {
    List<byte[][]> commands = new ArrayList<>(calls.size());
    for (ScriptCall call : calls) {
      add(call, history, commands);
    }
    connection.write(commands);
  }

  private void add(ScriptCall call, byte[] history, List<byte[][]> commands) {
    commands.add(command(call, history));
    if (isCheckedAfterwards(call)) {
      commands.add(INFO);
    }
  }

  /** A proxy can keep a connection open while the server behind it changes. */
  private boolean isCheckedAfterwards(ScriptCall call) {
    Script script = call.script();
    return !identity.isEmpty() && script != null && script.checksTheServer;
  }

  /** The node, even if the application's client has not disclosed it. */
  public Address dialled() {
    return node.equals(Address.UNDISCLOSED) ? connection.dialled() : node;
  }

  public boolean isReplyPending() {
    return connection.isReplyPending();
  }

  /** Reads the reply to the oldest call written. */
  public Object read(ScriptCall call, Duration timeout) throws IOException {
    try {
      Object reply = connection.read(timeout);
      if (reply instanceof byte[] || reply instanceof List) {
        checkServer(call, timeout);
        return reply;
      }
      throw new IOException("a script's reply was not a string");
    } catch (ErrorReply error) {
      // Whatever the error, the script may not have been cached.
      cached.clear();
      checkServer(call, timeout);
      throw error;
    }
  }

  private void checkServer(ScriptCall call, Duration timeout) throws IOException {
    try {
      if (isCheckedAfterwards(call)
          && !identity.equals(identity(PlainCommands.fields(connection.read(timeout))))) {
        throw new IOException("the connection now leads to another server");
      }
    } catch (ErrorReply error) {
      throw new IOException("the server no longer says who it is: " + error.text());
    }
  }

  /**
   * Runs a call whose script another connection has probably sent already. The connection must be
   * idle.
   */
  public Object call(ScriptCall call, Duration timeout) throws IOException {
    cached.add(requireNonNull(call.script()));
    try {
      write(List.of(call));
      return read(call, timeout);
    } catch (ErrorReply error) {
      if (!error.text().startsWith("NOSCRIPT")) {
        throw error;
      }
      write(List.of(call));
      return read(call, timeout);
    }
  }

  /** Runs a call on a node that is importing its key. The connection must be idle. */
  public Object callImporting(ScriptCall call, Duration timeout) throws IOException {
    ask(timeout, "ASKING");
    List<byte[][]> commands = new ArrayList<>();
    add(call, bytes(">" + PlainCommands.text(history)), commands);
    connection.write(commands);
    return read(call, timeout);
  }

  public @Nullable Object ask(Duration timeout, String... words) throws IOException {
    return PlainCommands.ask(connection, timeout, words);
  }

  private byte[][] command(ScriptCall call, byte[] history) {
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
