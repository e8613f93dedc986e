package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Carries what the nodes of a Cluster say to each other, so that one can be left out. */
final class ClusterBus implements AutoCloseable {
  // Where the first message on a connection has its sender's id.
  private static final int SENDER_START = 40;
  private static final int SENDER_END = 80;

  private final List<ServerSocket> doors = new CopyOnWriteArrayList<>();
  private final Map<Socket, List<String>> endsOfConnection = new ConcurrentHashMap<>();
  private final Set<String> cutOff = ConcurrentHashMap.newKeySet();

  /** A port for a node to announce as its bus port. */
  ServerSocket newDoor() {
    try {
      ServerSocket door = Loopback.listen();
      doors.add(door);
      return door;
    } catch (IOException e) {
      throw new UncheckedIOException("could not listen for a Cluster's bus", e);
    }
  }

  void lead(ServerSocket door, String nodeId, int busPort) {
    Threads.start(
        "bus-" + busPort,
        () -> {
          while (true) {
            Socket caller = door.accept();
            Threads.start("bus-in", () -> carry(caller, nodeId, busPort));
          }
        });
  }

  void cutOff(String nodeId) {
    cutOff.add(nodeId);
    endsOfConnection.forEach(
        (connection, ends) -> {
          if (ends.contains(nodeId)) {
            hangUp(connection);
          }
        });
  }

  void heal() {
    cutOff.clear();
  }

  @Override
  public void close() {
    doors.forEach(ClusterBus::hangUp);
    endsOfConnection.keySet().forEach(ClusterBus::hangUp);
  }

  private void carry(Socket caller, String nodeId, int busPort) throws IOException {
    try (caller;
        Socket node = Loopback.connect(busPort)) {
      caller.setTcpNoDelay(true);
      byte[] header = caller.getInputStream().readNBytes(SENDER_END);
      if (header.length < SENDER_END) {
        return;
      }
      String sender = new String(header, ISO_8859_1).substring(SENDER_START);
      endsOfConnection.put(caller, List.of(sender, nodeId));
      if (cutOff.contains(sender) || cutOff.contains(nodeId)) {
        return;
      }
      Threads.start(
          "bus-out",
          () -> {
            try (caller) {
              node.getInputStream().transferTo(caller.getOutputStream());
            }
          });
      node.getOutputStream().write(header);
      caller.getInputStream().transferTo(node.getOutputStream());
    } finally {
      endsOfConnection.remove(caller);
    }
  }

  private static void hangUp(Closeable socket) {
    try {
      socket.close();
    } catch (IOException expected) {
      // A socket that cannot be closed cleanly is closed all the same.
    }
  }
}
