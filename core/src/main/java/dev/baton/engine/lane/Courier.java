package dev.baton.engine.lane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.Backlog;
import dev.baton.engine.Futures;
import dev.baton.engine.Naps;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.redis.Address;
import dev.baton.redis.ErrorReply;
import dev.baton.text.Words;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes operations on the separate keys of one shard to one script, many to a call.
 *
 * <p>The script gets each parcel's key in KEYS and its operation in ARGV. It returns one string:
 * for each parcel, a 4-byte length and an answer. An answer that starts with "!" is an error for
 * that parcel alone. If any parcels were merged, a further argument has a byte for each key: how
 * many more parcels it stands for.
 */
public final class Courier implements Source {
  /** Nothing limits the reply of an MGET, and heartbeats travel behind it. */
  private static final int MOST_VALUES = 16;

  private static final int MOST_EXPECTED_BYTES = 1 << 20;

  final Route route;

  private final Naps naps;
  private final Backlog backlog;

  /** Null to read the keys with a plain MGET: the answer is the value, or empty. */
  private final @Nullable Script script;

  /** Takes over a parcel that belongs on another node. Null if all keys lie in one shard. */
  private final @Nullable BiConsumer<Parcel, Address> moved;

  private Deque<Parcel> queue = new ArrayDeque<>();
  private boolean grewLarge;
  private boolean closed;
  private volatile boolean down;
  private final AtomicLong probedNanos = new AtomicLong(System.nanoTime());
  private volatile @Nullable Parcel probe;

  /** While a slot is on the move, Redis takes only calls with one key. */
  private long oneByOneUntilNanos = System.nanoTime();

  public Courier(Router router, int shard, @Nullable Script script) {
    this(router, script, null, source -> router.route(shard, source));
  }

  /** For keys in any slot of one node of a Cluster. They go one to a call. */
  Courier(Router router, Address node, Script script, BiConsumer<Parcel, Address> moved) {
    this(router, script, moved, source -> router.sideRoute(node, source));
  }

  private Courier(
      Router router,
      @Nullable Script script,
      @Nullable BiConsumer<Parcel, Address> moved,
      Function<Source, Route> routing) {
    this.naps = router.threads.naps;
    this.backlog = router.parcels;
    this.script = script;
    this.moved = moved;
    this.route = routing.apply(this);
    backlog.include(() -> queue.size());
  }

  public void send(Parcel parcel, Effort effort) {
    send(parcel, effort, true);
  }

  private void send(Parcel parcel, Effort effort, boolean limited) {
    synchronized (this) {
      if (closed) {
        throw new IllegalStateException("this Baton is closed");
      }
      if (limited && backlog.refuses(queue.size())) {
        throw Backlog.refusal();
      }
      queue.addLast(parcel);
      grewLarge |= queue.size() > 4 * MOST_OPERATIONS;
    }
    route.send(effort);
  }

  /** Sends a parcel and waits for its answer. {@code what} opens the message if that fails. */
  public ByteBuffer run(Parcel parcel, long timeoutNanos, String what) {
    deliver(parcel, timeoutNanos);
    return result(parcel, what);
  }

  /** Returns when the parcel is done. It is cancelled if the time runs out. */
  public void deliver(Parcel parcel, long timeoutNanos) {
    // A carrier cannot give up before the lane does.
    send(parcel, timeoutNanos >= SECONDS.toNanos(1) ? Effort.CARRY : Effort.WRITE);
    long deadlineNanos = parcel.madeNanos + timeoutNanos;
    if (!parcel.answer.isDone()) {
      Thread caller = Thread.currentThread();
      var unused = parcel.answer.whenComplete((answer, failure) -> LockSupport.unpark(caller));
      naps.take(parcel, deadlineNanos - System.nanoTime());
    }
    if (!Futures.endsBy(parcel.answer, deadlineNanos)) {
      giveUp(parcel);
    }
  }

  /** Whether a further parcel would have to wait for a second call of MGET. */
  public synchronized boolean isCrowded() {
    return queue.size() >= MOST_VALUES;
  }

  public void giveUp(Parcel parcel) {
    if (parcel.answer.cancel(false)) {
      down = true;
    }
  }

  /**
   * Whether a call has timed out, and Redis has not answered since. If so, one copy of {@code
   * sample} is kept on its way, to find out when it does.
   */
  public boolean isDown(Parcel sample) {
    if (!down) {
      return false;
    }
    Parcel last = probe;
    long probed = probedNanos.get();
    long now = System.nanoTime();
    // An error may have lost the last one, so it does not stand in the way for ever.
    boolean due = last == null || last.answer.isDone() || now - probed > SECONDS.toNanos(1);
    if (due && probedNanos.compareAndSet(probed, now)) {
      Parcel next = new Parcel(sample.key, sample.operation, true);
      var unused = next.answer.whenComplete((answer, failure) -> down = next.answer.isCancelled());
      probe = next;
      if (last != null) {
        last.answer.cancel(false);
      }
      send(next, Effort.POST, false);
    }
    return down;
  }

  /** The answer of a parcel that is done, or why there is none. */
  public ByteBuffer result(Parcel parcel, String what) {
    if (parcel.answer.isCancelled()) {
      throw route.unavailable(what);
    }
    try {
      return parcel.answer.join();
    } catch (CompletionException e) {
      Throwable cause = requireNonNull(e.getCause());
      throw new BatonException(what + ": " + cause.getMessage(), cause);
    }
  }

  @Override
  public @Nullable Call next() {
    List<Parcel> parcels = new ArrayList<>();
    boolean more;
    synchronized (this) {
      int most =
          moved != null || System.nanoTime() - oneByOneUntilNanos < 0
              ? 1
              : script == null ? MOST_VALUES : MOST_OPERATIONS;
      int bytes = 0;
      int expected = 0;
      while (parcels.size() < most
          && bytes < MOST_BYTES
          && expected < MOST_EXPECTED_BYTES
          && !queue.isEmpty()) {
        Parcel parcel = queue.removeFirst();
        if (!parcel.answer.isDone()) {
          parcels.add(parcel);
          bytes += parcel.key.length + parcel.operation.length;
          expected += parcel.expectedBytes;
        }
      }
      more = !queue.isEmpty();
      if (grewLarge && !more) {
        grewLarge = false;
        queue = new ArrayDeque<>();
      }
    }
    if (more) {
      route.send(Effort.POST);
    }
    return parcels.isEmpty() ? null : new Delivery(parcels);
  }

  @Override
  public void refused(BatonException cause) {
    takeBack().forEach(parcel -> parcel.answer.completeExceptionally(cause));
  }

  @Override
  public synchronized void dropAbandoned() {
    queue.removeIf(parcel -> parcel.answer.isDone());
  }

  /** Removes the parcels that have yet to leave. */
  synchronized List<Parcel> takeBack() {
    List<Parcel> waiting = List.copyOf(queue);
    queue.clear();
    return waiting;
  }

  @Override
  public void routerClosed() {
    synchronized (this) {
      closed = true;
    }
    down = false;
    refused(new BatonException("Baton was closed"));
  }

  private final class Delivery implements Call {
    private final List<Parcel> parcels;
    private final List<Parcel> distinct;
    private final byte[] repeats;

    Delivery(List<Parcel> parcels) {
      this.parcels = parcels;
      this.distinct = new ArrayList<>(parcels.size());
      this.repeats = new byte[parcels.size()];
      for (int i = 0; i < parcels.size(); i++) {
        if (i > 0 && parcels.get(i).repeats(parcels.get(i - 1))) {
          repeats[distinct.size() - 1]++;
        } else {
          distinct.add(parcels.get(i));
        }
      }
    }

    @Override
    public @Nullable Script script() {
      return script;
    }

    @Override
    public int keyCount() {
      return distinct.size();
    }

    @Override
    public List<byte[]> words() {
      List<byte[]> words = new ArrayList<>(2 * distinct.size() + 1);
      distinct.forEach(parcel -> words.add(parcel.key));
      distinct.forEach(parcel -> words.add(parcel.operation));
      if (distinct.size() < parcels.size()) {
        words.add(repeats);
      }
      return words;
    }

    @Override
    public void answered(byte[] reply, Address node) {
      noteAnswer();
      ByteBuffer in = ByteBuffer.wrap(reply);
      for (Parcel parcel : parcels) {
        int length = in.getInt();
        ByteBuffer answer = in.slice(in.position(), length);
        in.position(in.position() + length);
        if (length > 0 && answer.get(0) == '!') {
          String key = Words.quoted(new String(parcel.key, UTF_8));
          parcel.answer.completeExceptionally(
              new BatonException("the key " + key + " " + UTF_8.decode(answer.position(1))));
        } else {
          parcel.onAnswer.accept(answer);
          parcel.answer.complete(answer);
        }
      }
    }

    @Override
    public void answered(List<?> values) {
      noteAnswer();
      for (int i = 0; i < parcels.size(); i++) {
        parcels
            .get(i)
            .answer
            .complete(ByteBuffer.wrap(values.get(i) instanceof byte[] value ? value : new byte[0]));
      }
    }

    private void noteAnswer() {
      if (down) {
        down = false;
      }
    }

    @Override
    public void rejected(ErrorReply error, BatonException cause) {
      if (!(cause instanceof RedisUnavailableException)) {
        parcels.forEach(parcel -> parcel.answer.completeExceptionally(cause));
        return;
      }
      Address owner = Failures.movedTo(route.node(), error);
      if (moved != null && owner != null) {
        route.succeeded(); // Nothing is wrong with this node.
        moved.accept(parcels.get(0), owner);
        return;
      }
      if (error.text().startsWith("TRYAGAIN")) {
        synchronized (Courier.this) {
          oneByOneUntilNanos = System.nanoTime() + SECONDS.toNanos(1);
        }
      }
      sendAgain();
    }

    @Override
    public void unanswered() {
      parcels.stream()
          .filter(parcel -> !parcel.repeatable)
          .forEach(parcel -> parcel.answer.cancel(false));
      sendAgain();
    }

    private void sendAgain() {
      boolean tooLate;
      synchronized (Courier.this) {
        for (int i = parcels.size() - 1; i >= 0; i--) {
          queue.addFirst(parcels.get(i));
        }
        tooLate = closed;
      }
      if (tooLate) {
        routerClosed();
      } else {
        route.send(Effort.POST);
      }
    }
  }
}
