package dev.baton.testkit;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Sockets on 127.0.0.1. Ports are taken in turn from below the range that the system hands out, so
 * neither an outgoing connection nor another test takes the port of a server that is down for now.
 */
final class Loopback {
  static final String HOST = "127.0.0.1";

  /** A Cluster node's bus listens this far above its port. */
  static final int BUS_OFFSET = 10_000;

  private static final int FIRST_PORT = 10_000;
  private static final int PORTS = 22_000;
  private static final AtomicInteger next =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

  private Loopback() {}

  /** A port that was free a moment ago. */
  static int freePort() throws IOException {
    try (ServerSocket socket = listen()) {
      return socket.getLocalPort();
    }
  }

  /** A port whose bus port is in our range too. Only one of the two is known to be free. */
  static int freeClusterPort() throws IOException {
    int port = freePort();
    return port + BUS_OFFSET < FIRST_PORT + PORTS ? port : port - BUS_OFFSET;
  }

  static ServerSocket listen() throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return listen(FIRST_PORT + Math.floorMod(next.getAndIncrement(), PORTS));
      } catch (IOException taken) {
        if (attempt == 100) {
          throw taken;
        }
      }
    }
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 512, address());
  }

  /** A process that is being started holds copies of this JVM's sockets, closed since or not. */
  static ServerSocket listenAgain(int port) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return listen(port);
      } catch (BindException stillHeld) {
        if (attempt == 1000) {
          throw stillHeld;
        }
        LockSupport.parkNanos(5_000_000);
      }
    }
  }

  static Socket connect(int port) throws IOException {
    Socket socket = new Socket(address(), port);
    socket.setTcpNoDelay(true);
    return socket;
  }

  static String uri(String scheme, int port) {
    return scheme + "://" + HOST + ":" + port;
  }

  private static InetAddress address() throws IOException {
    return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
  }
}
