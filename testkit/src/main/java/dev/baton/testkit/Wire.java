package dev.baton.testkit;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One direction of a link. Frames travel in order, many at a time, and each takes the delay. */
final class Wire {
  /** A parked thread wakes about this late, so it parks for that much less and spins the rest. */
  private static final long OVERSLEEP_NANOS = 60_000;

  private record Parcel(@Nullable Frame frame, long dueNanos) {}

  private final BlockingQueue<Parcel> parcels = new LinkedBlockingQueue<>();
  private final Faults faults;
  private volatile Socket destination;
  private volatile boolean dead;

  Wire(Faults faults, Socket destination) {
    this.faults = faults;
    this.destination = destination;
  }

  void send(Frame frame) {
    parcels.add(new Parcel(frame, System.nanoTime() + faults.delayNanos));
  }

  /** Tells the destination, after what is on the way, that the other side has gone. */
  void end() {
    parcels.add(new Parcel(null, System.nanoTime() + faults.delayNanos));
  }

  /** From now on nothing arrives, not even the end. */
  void kill() {
    dead = true;
  }

  boolean isDead() {
    return dead;
  }

  /** Only for a wire that has nothing on the way. */
  void redirect(Socket newDestination) {
    destination = newDestination;
  }

  void carry() throws IOException, InterruptedException {
    Socket socket = destination;
    OutputStream out = buffered(socket);
    while (true) {
      Parcel parcel = parcels.take();
      waitUntil(parcel.dueNanos());
      faults.awaitPassage();
      if (!socket.equals(destination)) {
        socket = destination;
        out = buffered(socket);
      }
      if (parcel.frame() == null) {
        out.flush();
        if (!dead) {
          socket.shutdownOutput();
        }
        return;
      }
      if (!dead) {
        out.write(parcel.frame().bytes());
      }
      Parcel next = parcels.peek();
      if (next == null || next.dueNanos() - System.nanoTime() > 0) {
        out.flush();
      }
    }
  }

  private static OutputStream buffered(Socket socket) throws IOException {
    return new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
  }

  private static void waitUntil(long dueNanos) throws InterruptedException {
    for (long left = dueNanos - System.nanoTime(); left > 0; left = dueNanos - System.nanoTime()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      if (left > OVERSLEEP_NANOS) {
        LockSupport.parkNanos(left - OVERSLEEP_NANOS);
      } else {
        Thread.onSpinWait();
      }
    }
  }
}
