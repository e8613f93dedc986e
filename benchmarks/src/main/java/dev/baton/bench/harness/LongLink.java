package dev.baton.bench.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Delays bytes on loopback. A real link costs the two ends no processor time, so this is one thread
 * that naps and looks, where the test kit's proxy would parse every command and wake two threads.
 */
final class LongLink implements AutoCloseable {
  /** With the naps before and after it, this makes about 0.3 ms each way. */
  private static final long DELAY_NANOS = 220_000;

  private static final long NAP_NANOS = 10_000;

  /** With no bytes, it says that the sender has closed. */
  private record Packet(SocketChannel to, @Nullable ByteBuffer bytes, long dueNanos) {}

  private final Selector selector = Selector.open();
  private final ServerSocketChannel listener = ServerSocketChannel.open();
  private final InetSocketAddress target;
  private final Queue<Packet> underWay = new ArrayDeque<>();
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 16);
  private final FutureTask<Boolean> carrying = new FutureTask<>(this::carry);
  private volatile boolean closed;

  LongLink(int targetPort) throws IOException {
    target = new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort);
    listener.bind(new InetSocketAddress(target.getAddress(), 0), 1000).configureBlocking(false);
    listener.register(selector, SelectionKey.OP_ACCEPT);
    Thread thread = new Thread(carrying, "long-link");
    thread.setDaemon(true);
    thread.start();
  }

  String uri() {
    return "redis://127.0.0.1:" + listener.socket().getLocalPort();
  }

  private boolean carry() throws IOException {
    while (!closed) {
      if (underWay.isEmpty()) {
        selector.select(100);
      } else {
        LockSupport.parkNanos(NAP_NANOS);
        selector.selectNow();
      }
      for (SelectionKey key : selector.selectedKeys()) {
        if (key.isValid() && key.isAcceptable()) {
          join(listener.accept(), SocketChannel.open(target));
        } else if (key.isValid()) {
          take(key);
        }
      }
      selector.selectedKeys().clear();
      while (!underWay.isEmpty()
          && underWay.element().dueNanos - System.nanoTime() <= 0
          && deliver(underWay.element())) {
        underWay.remove();
      }
    }
    for (SelectionKey key : selector.keys()) {
      key.channel().close();
    }
    selector.close();
    return true;
  }

  private void join(SocketChannel one, SocketChannel other) throws IOException {
    for (SocketChannel each : List.of(one, other)) {
      each.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    }
    one.register(selector, SelectionKey.OP_READ, other);
    other.register(selector, SelectionKey.OP_READ, one);
  }

  private void take(SelectionKey key) throws IOException {
    ByteBuffer bytes;
    try {
      int count = ((SocketChannel) key.channel()).read(buffer.clear());
      bytes = count < 0 ? null : ByteBuffer.allocate(count).put(buffer.flip()).flip();
    } catch (IOException reset) {
      bytes = null;
    }
    if (bytes == null) {
      key.channel().close();
    }
    underWay.add(
        new Packet((SocketChannel) key.attachment(), bytes, System.nanoTime() + DELAY_NANOS));
  }

  /** Returns false if the receiver has no room for all of it yet. */
  private static boolean deliver(Packet packet) throws IOException {
    try {
      if (packet.bytes != null) {
        packet.to.write(packet.bytes);
        return !packet.bytes.hasRemaining();
      }
    } catch (IOException gone) {
      // Closed below.
    }
    packet.to.close();
    return true;
  }

  @Override
  public void close() {
    closed = true;
    try {
      carrying.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException("the link broke", e);
    }
  }
}
