package dev.baton.testkit;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * One connection through a proxy. TCP never skips ahead, so a direction that has lost a request or
 * a reply stays dead: otherwise the client would pair later replies with the wrong requests.
 */
final class Link {
  private final Faults faults;
  private final Socket client;
  private final Socket server;
  private final Wire toServer;
  private final Wire toClient;
  private final List<Frame> handshake = new CopyOnWriteArrayList<>();
  private final List<Thread> carriers = new CopyOnWriteArrayList<>();
  private final AtomicInteger openWires = new AtomicInteger(2);

  /** The numbers of the replies that answer a request which the client did not send. */
  private final Set<Long> surplusReplies = ConcurrentHashMap.newKeySet();

  // Each of these belongs to the one thread that reads its direction.
  private long requests;
  private long replies;
  private boolean retried;
  private boolean requestLost;
  private boolean replyLost;

  Link(Faults faults, Socket client, Socket server) {
    this.faults = faults;
    this.client = client;
    this.server = server;
    toServer = new Wire(faults, server);
    toClient = new Wire(faults, client);
  }

  void start(Runnable onEnd) {
    for (Wire wire : List.of(toServer, toClient)) {
      carriers.add(Threads.start("proxy-out", () -> carry(wire, onEnd)));
    }
    Threads.start("proxy-requests", () -> read(client, this::onRequest, toServer));
    Threads.start("proxy-replies", () -> read(server, this::onReply, toClient));
  }

  void kill() {
    toServer.kill();
    toClient.kill();
  }

  void cut() {
    try (client;
        server) {
      carriers.forEach(Thread::interrupt);
    } catch (IOException expected) {
      // A socket that cannot be closed cleanly is closed all the same.
    }
  }

  private void carry(Wire wire, Runnable onEnd) throws IOException, InterruptedException {
    try {
      wire.carry();
    } finally {
      if (openWires.decrementAndGet() == 0) {
        cut();
        onEnd.run();
      }
    }
  }

  private static void read(Socket source, Consumer<Frame> handler, Wire wire) throws IOException {
    try {
      InputStream in = new BufferedInputStream(source.getInputStream(), 1 << 16);
      while (true) {
        handler.accept(Frame.read(in));
      }
    } finally {
      wire.end();
    }
  }

  private void onRequest(Frame request) {
    if (request.isHandshake()) {
      handshake.add(request);
    }
    if (request.isScript()) {
      switch (faults.scripts) {
        case PASS -> {}
        case DUPLICATE -> {
          surplusReplies.add(requests + 1);
          forward(request);
        }
        case RETRY -> {
          retried = !retried;
          if (retried) {
            surplusReplies.add(requests);
            forward(request);
          }
        }
        case COPY -> keep(request);
        case HOLD -> {
          keep(request);
          requestLost = true;
        }
      }
      faults.scriptsSeen.incrementAndGet();
    }
    forward(request);
  }

  private void keep(Frame request) {
    faults.kept.add(new Faults.Kept(List.copyOf(handshake), request));
  }

  private void forward(Frame request) {
    requests++;
    if (!requestLost) {
      toServer.send(request);
    }
  }

  private void onReply(Frame frame) {
    boolean skip;
    if (frame.isMessage()) {
      skip = faults.dropMessages;
    } else {
      replyLost |= faults.dropReplies;
      skip = surplusReplies.remove(replies++);
    }
    if (!skip && !replyLost) {
      toClient.send(frame);
    }
  }
}
