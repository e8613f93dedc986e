package dev.baton.engine.lane;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.baton.BatonException;
import dev.baton.engine.StandBy;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import dev.baton.redis.ErrorReply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/*
 * All traffic to one node, on one connection.
 *
 * A caller that finds the lane idle writes its batch and reads the reply itself. What arrives
 * meanwhile gathers in its source and leaves as one flight: a single write, with a script call for
 * each source. No timer holds a batch back. When replies are slow, further flights follow the first,
 * at short intervals or once enough has gathered, so that neither end waits for the other.
 *
 * I1. One thread writes at a time, and one reads; flights are read in the order written.
 * I2. A caller writes and reads one flight at most. The lane's thread does the rest, and dials.
 * I3. Every call taken from a source is ended, once.
 *     If a thread runs out of stack or heap, a call may go unended, but the connection is given up
 *     before anything else is allocated. So no reply ever goes to the wrong call.
 * I4. No I/O happens, and no source is called, inside the monitor.
 */
final class Lane implements AutoCloseable {
  private static final int MOST_FLIGHTS = 16;
  private static final int FEW_FLIGHTS = 4;
  private static final int SHORT_LINK_OFFERS = 30;
  private static final int LONG_LINK_OFFERS = 10;
  private static final long SHORT_LINK_NANOS = MICROSECONDS.toNanos(450);
  private static final long SHORT_LINK_GAP_NANOS = MICROSECONDS.toNanos(1000);
  private static final long LONG_LINK_GAP_NANOS = MICROSECONDS.toNanos(300);

  private record Flight(List<Route> routes, List<Call> calls, long wroteNanos) {}

  private static final Flight NO_FLIGHT = new Flight(List.of(), List.of(), 0);

  /** The state of one connection, so that a thread still busy with a dead one harms no other. */
  private final class Pipe {
    final Link link;
    final Detour detour = new Detour(connector, replyTimeout);
    final Queue<Flight> unread = new ArrayDeque<>(2 * MOST_FLIGHTS); // It never has to grow.
    boolean writing;
    boolean reading;
    long wroteNanos;

    /** Whether any flight has been quick. Under load all are slow, however near the node is. */
    boolean isShort;

    /** How many callers have left their operation for the next flight. */
    int offers;

    @Nullable Throwable broken;

    Pipe(Link link) {
      this.link = link;
    }

    boolean isIdle() {
      return !writing && !reading && unread.isEmpty();
    }

    /**
     * On a short link the processors are the limit, so batches should be few and large. On a long
     * one the waiting is, so a call should not sit out another's round trip.
     */
    boolean hasRoom(long now) {
      int flights = unread.size() + (reading ? 1 : 0);
      if (writing || flights >= MOST_FLIGHTS) {
        return false;
      }
      long sinceNanos = now - wroteNanos;
      return isShort
          ? flights == 0 || offers >= SHORT_LINK_OFFERS || sinceNanos >= SHORT_LINK_GAP_NANOS
          : flights < FEW_FLIGHTS
              || offers >= LONG_LINK_OFFERS
              || sinceNanos >= LONG_LINK_GAP_NANOS;
    }
  }

  final Address node;
  private final Supplier<Address> address;
  private final Connector connector;
  private final Threads threads;
  private final Duration replyTimeout;
  private final Thread thread = Threads.daemon("lane", this::serve);

  private ArrayList<Route> ready = new ArrayList<>();
  private @Nullable Pipe pipe;
  private boolean closed;

  /**
   * @param address how the node is spelled when it is dialled: see {@link HostLookup}
   * @param link to start on, if one is open already
   */
  Lane(
      Address node,
      Supplier<Address> address,
      @Nullable Link link,
      Connector connector,
      Timing timing,
      Threads threads) {
    this.node = node;
    this.address = address;
    this.connector = connector;
    this.threads = threads;
    this.replyTimeout = timing.replyTimeout();
    this.pipe = link == null ? null : new Pipe(link);
  }

  void start() {
    thread.start();
  }

  Address address() {
    return address.get();
  }

  void offer(Route route, Effort effort) {
    Pipe pipe;
    List<Route> routes = null;
    boolean carry = false;
    boolean near = false;
    synchronized (this) {
      if (closed) {
        return; // The router posts every route again when it changes a lane.
      }
      if (!route.queued.get()) {
        ready.ensureCapacity(ready.size() + 1); // So that the mark is never set in vain.
        if (route.queued.compareAndSet(false, true)) {
          ready.add(route);
        }
      }
      pipe = this.pipe;
      long now = System.nanoTime();
      if (pipe != null && effort != Effort.POST && pipe.hasRoom(now)) {
        carry = effort == Effort.CARRY && pipe.isIdle();
        near = pipe.isShort;
        routes = startWriting(pipe, now);
        pipe.reading |= carry;
      } else if (pipe != null && (pipe.reading || pipe.writing)) {
        pipe.offers++;
        return; // Whoever is at work looks at the queue when done.
      }
    }
    if (pipe != null && routes != null) {
      // On a virtual thread, a pending interrupt would close the socket.
      boolean interrupted = Thread.interrupted();
      boolean more = write(pipe, routes);
      if (carry) {
        try {
          if (near && pipe.link.isReplyPending() && StandBy.pays()) {
            StandBy.await(pipe.link::isReplyPending);
          }
        } finally {
          more = read(pipe);
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      if (!more) {
        return;
      }
    }
    LockSupport.unpark(thread);
  }

  private void serve() {
    for (boolean open = true; open; ) {
      try {
        open = work();
      } catch (Throwable e) {
        LockSupport.parkNanos(this, Timing.TICK_NANOS); // Failing to handle a failure: a full heap.
      }
    }
  }

  /** Does one thing, or waits for one to do. Returns false once the lane is closed. */
  private boolean work() {
    Pipe pipe;
    List<Route> routes = null;
    boolean dial = false;
    boolean read = false;
    synchronized (this) {
      if (closed) {
        return false;
      }
      pipe = this.pipe;
      long now = System.nanoTime();
      if (pipe == null) {
        dial = !ready.isEmpty();
      } else if (!ready.isEmpty() && pipe.hasRoom(now)) {
        routes = startWriting(pipe, now);
      } else if (!pipe.reading && !pipe.unread.isEmpty()) {
        read = true;
        pipe.reading = true;
      }
    }
    if (dial) {
      dial();
    } else if (pipe != null && routes != null) {
      write(pipe, routes);
    } else if (pipe != null && read) {
      read(pipe);
    } else {
      LockSupport.park(this);
    }
    return true;
  }

  private List<Route> startWriting(Pipe pipe, long now) {
    List<Route> routes = takeReady();
    pipe.writing = true;
    pipe.wroteNanos = now;
    pipe.offers = 0;
    return routes;
  }

  private synchronized List<Route> takeReady() {
    List<Route> routes = ready;
    ready = new ArrayList<>(2);
    for (int i = 0; i < routes.size(); i++) {
      routes.get(i).queued.set(false);
    }
    return routes;
  }

  /** Sends what the routes have. Returns whether work is left that nobody is about to do. */
  private boolean write(Pipe pipe, List<Route> routes) {
    Flight flight = NO_FLIGHT;
    try {
      flight =
          new Flight(
              new ArrayList<>(routes.size()), new ArrayList<>(routes.size()), System.nanoTime());
      for (Route route : routes) {
        Call call = route.source.next();
        if (call != null) {
          flight.routes.add(route);
          flight.calls.add(call);
        } else {
          route.succeeded(); // It has a connection, and nothing left to retry.
        }
      }
      if (!flight.calls.isEmpty()) {
        pipe.link.write(flight.calls);
      }
    } catch (IOException | RuntimeException | Error e) {
      breakOff(pipe, e);
    }
    Throwable broken;
    synchronized (this) {
      pipe.writing = false;
      broken = pipe.broken;
      if (broken == null) {
        if (!flight.calls.isEmpty()) {
          pipe.unread.add(flight);
        }
        return isNeglected(pipe);
      }
    }
    fail(flight, 0, broken);
    return true;
  }

  /** Reads the oldest flight. Returns whether work is left that nobody is about to do. */
  private boolean read(Pipe pipe) {
    Flight flight;
    synchronized (this) {
      flight = pipe.unread.poll();
    }
    for (int i = 0; flight != null && i < flight.calls.size(); i++) {
      try {
        receive(pipe, flight.routes.get(i), flight.calls.get(i));
      } catch (IOException | RuntimeException | Error e) {
        fail(flight, i, breakOff(pipe, e));
        break;
      }
    }
    synchronized (this) {
      pipe.reading = false;
      if (flight != null) {
        pipe.isShort |= System.nanoTime() - flight.wroteNanos < SHORT_LINK_NANOS;
      }
      return isNeglected(pipe);
    }
  }

  private boolean isNeglected(Pipe pipe) {
    return !pipe.reading && !(ready.isEmpty() && pipe.unread.isEmpty());
  }

  /** Throws only if the connection is of no more use. */
  private void receive(Pipe pipe, Route route, Call call) throws IOException {
    Object reply;
    try {
      reply = readOrFollow(pipe, call);
    } catch (ErrorReply error) {
      if (Failures.demoted(error)) {
        throw error;
      }
      BatonException cause = Failures.explain(node, error);
      route.failed(cause);
      call.rejected(error, cause);
      return;
    }
    route.succeeded();
    if (reply instanceof byte[] bytes) {
      call.answered(bytes, node);
    } else {
      call.answered(Commands.list(reply));
    }
  }

  private Object readOrFollow(Pipe pipe, Call call) throws IOException {
    try {
      return pipe.link.read(call, replyTimeout);
    } catch (ErrorReply error) {
      Address importer = Failures.askedTo(node, error);
      if (importer == null) {
        throw error;
      }
      return pipe.detour.call(importer, call);
    }
  }

  private void dial() {
    Link link;
    try {
      link = Link.open(connector, address(), Router.DIAL_TIMEOUT);
    } catch (IOException | RuntimeException | Error e) {
      BatonException cause = Failures.explain(node, e);
      takeReady().forEach(route -> route.failed(cause));
      return;
    }
    synchronized (this) {
      if (!closed) {
        pipe = new Pipe(link);
        return;
      }
    }
    link.close();
  }

  /** Gives up a connection and the flights on it. Returns the first cause. */
  private Throwable breakOff(Pipe dead, Throwable cause) {
    List<Flight> unread;
    synchronized (this) {
      if (dead.broken != null) {
        return dead.broken;
      }
      dead.broken = cause;
      pipe = null;
      unread = List.copyOf(dead.unread);
      dead.unread.clear();
    }
    dead.link.close();
    dead.detour.close();
    unread.forEach(flight -> fail(flight, 0, cause));
    LockSupport.unpark(thread);
    return cause;
  }

  private void fail(Flight flight, int from, Throwable failure) {
    BatonException cause = Failures.explain(node, failure);
    for (int i = from; i < flight.calls.size(); i++) {
      flight.routes.get(i).failed(cause);
      flight.calls.get(i).unanswered();
    }
  }

  /** Frees a writer that is stuck behind a full socket buffer, for which no client has a limit. */
  synchronized void tick(long now) {
    Pipe pipe = this.pipe;
    if (pipe != null && pipe.writing && now - pipe.wroteNanos > replyTimeout.toNanos()) {
      threads.internal(() -> breakOff(pipe, new IOException("it stopped reading")));
    }
  }

  /** Drops the connection, so that the node's address is dialled afresh. */
  void redial() {
    Pipe open;
    synchronized (this) {
      open = pipe;
    }
    if (open != null) {
      breakOff(open, new IOException("Baton has closed the connection"));
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    redial();
    BatonException cause =
        Failures.explain(node, new IOException("it no longer serves this client"));
    takeReady().forEach(route -> route.failed(cause));
    LockSupport.unpark(thread);
  }
}
