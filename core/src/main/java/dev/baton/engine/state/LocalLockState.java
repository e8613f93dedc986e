package dev.baton.engine.state;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.engine.runtime.Backlog;
import dev.baton.engine.runtime.SpinWait;
import dev.baton.engine.state.Hold.State;
import dev.baton.engine.store.EventMonitor;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.Refusal;
import dev.baton.engine.store.StoreShard;
import dev.baton.engine.store.StoreShard.Request;
import dev.baton.lock.LossReason;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/*
 * Who in this process holds or awaits what, in one shard. It has no socket, thread or clock: events
 * come in as calls, and leave as requests to the store and as deferred actions.
 *
 * I1. A queue has one request, and at most one holder, who holds only while that request is granted.
 * I2. A queue with nobody in it has no request: a grant that nobody awaits is given back.
 * I3. A turn ends after its time or 1,023 hand-overs, so other processes are served and a token never
 *     reaches the next grant's.
 *     A caller who comes straight back for a name continues its turn, if the release has not left.
 * I4. A lost hold keeps its request until its holder has been told, and one that needs a clean-up
 *     until that is done.
 * I5. A hold leaves the open holds only once its listener is sure to be told, so reset() can end
 *     them all after an error at any point.
 */
final class LocalLockState {
  static final long TURN_NANOS = MILLISECONDS.toNanos(5);
  private static final long MIN_HAND_OFF_NANOS = 100_000;

  /** A queue, and the store's events for it. */
  private final class LocalWaitQueue extends Hold.Queue {

    LocalWaitQueue(LockSpec spec, boolean tryOnly) {
      super(spec, tryOnly);
    }

    @Override
    public boolean wants(Request asked) {
      return request == asked;
    }

    @Override
    public void granted(long firstToken, long endNanos, long now) {
      Hold first = requireNonNull(first());
      first.endNanos = endNanos;
      if (first.isOverdue(now)) {
        askAgain(first);
        return;
      }
      // The lock stands idle for a round trip between turns, so on a long link they last longer.
      long roundTripNanos = Math.min(store.roundTripNanos(), TURN_NANOS / 4);
      turnEndNanos = now + Math.max(TURN_NANOS, 16 * roundTripNanos);
      nextToken = firstToken;
      handOvers = 0;
      handOver(this, now);
    }

    /**
     * News of a grant took so long that the hold is over. Once may be chance; twice is the link.
     */
    private void askAgain(Hold hold) {
      if (hold.wasLate) {
        String cause = "its maxHold is over before news of the grant arrives; raise it";
        refused(new Refusal.Failed(new BatonException(cause)));
      } else {
        hold.wasLate = true;
        store.drop(requireNonNull(request), null);
        request = store.want(spec, tryOnly, requestOf(hold.downgraded), this);
      }
    }

    @Override
    public void refused(Refusal refusal) {
      for (Hold hold; (hold = first()) != null; ) {
        refuse(hold, refusal);
      }
    }

    @Override
    public void lost(LossReason reason) {
      if (holder != null) {
        lose(holder, reason);
      }
    }

    @Override
    public void revoked(long token) {
      if (holder != null && holder.token == token) {
        lose(holder, LossReason.REVOKED);
      } else if (handOvers > 0) {
        reporter.prioritize(this);
      }
    }
  }

  private final StoreShard store;
  private final EventMonitor monitor;
  private final String label;
  private final Backlog backlog;
  private final OpenHolds open = new OpenHolds();
  private final WaiterReporter reporter = new WaiterReporter();
  private Map<String, Hold.Queue> sharedQueues = new HashMap<>();
  private int waiting;

  /** Queues that have just run empty, by the hash of their name. */
  private final Hold.@Nullable Queue[] emptied = new Hold.Queue[64];

  /** {@code label} is how messages name this process. */
  LocalLockState(StoreShard store, String label, Backlog backlog) {
    this.store = store;
    this.monitor = store.monitor();
    this.label = label;
    this.backlog = backlog;
    backlog.include(() -> waiting);
  }

  void ask(Hold hold, boolean tryOnly, long now) {
    open.add(hold);
    enqueue(hold, tryOnly, now);
  }

  private void enqueue(Hold hold, boolean tryOnly, long now) {
    LockSpec spec = hold.spec;
    Hold.Queue queue = spec.sharesTurn() ? sharedQueues.get(spec.name()) : null;
    if (backlog.refuses(waiting)) {
      end(hold, new Refusal.Failed(Backlog.refusal()));
      return;
    } else if (tryOnly && queue != null && queue.holder != null) {
      end(hold, new Refusal.Busy(label, now - queue.holder.sinceNanos, queue.size()));
      return;
    } else if (queue == null && !tryOnly && spec.sharesTurn() && continueTurn(hold, now)) {
      return;
    } else if (tryOnly || queue == null) {
      queue = new LocalWaitQueue(spec, tryOnly);
      queue.request = store.want(spec, tryOnly, requestOf(hold.downgraded), queue);
      if (spec.sharesTurn() && !tryOnly) {
        sharedQueues.put(spec.name(), queue);
      }
    } else {
      reporter.add(queue);
    }
    queue.add(hold, null);
    hold.queue = queue;
    waiting++;
  }

  /** Only if the lock has been idle for less time than passing it to another process would take. */
  private boolean continueTurn(Hold hold, long now) {
    Hold.Queue queue = emptied[slotOf(hold.spec)];
    if (queue == null
        || queue.released == null
        || !queue.spec.name().equals(hold.spec.name())
        || now - queue.releasedNanos > Math.max(MIN_HAND_OFF_NANOS, store.roundTripNanos())
        || !hasTurnLeft(queue, now)
        || !store.retake(queue.released, now)) {
      return false;
    }
    queue.request = queue.released;
    queue.released = null;
    sharedQueues.put(hold.spec.name(), queue);
    reporter.add(queue);
    queue.add(hold, null);
    hold.queue = queue;
    waiting++;
    queue.handOvers++;
    handOver(queue, now);
    return true;
  }

  private int slotOf(LockSpec spec) {
    return spec.name().hashCode() & (emptied.length - 1);
  }

  private static boolean hasTurnLeft(Hold.Queue queue, long now) {
    return now - queue.turnEndNanos < 0 && queue.handOvers + 1 < StoreShard.TOKENS_PER_GRANT;
  }

  private static @Nullable Request requestOf(@Nullable Hold hold) {
    return hold == null || hold.queue == null ? null : hold.queue.request;
  }

  void tryLastTime(Hold hold, long now) {
    if (hold.state == State.WAITING) {
      dequeue(hold);
      enqueue(hold, true, now);
    }
  }

  void refuse(Hold hold, Refusal refusal) {
    if (hold.state == State.WAITING && hold.queue != null) {
      dequeue(hold);
      end(hold, refusal);
    }
  }

  void release(Hold hold, long now) {
    if (hold.state != State.HELD) {
      return;
    }
    Hold.Queue queue = requireNonNull(hold.queue);
    Request request = requireNonNull(queue.request);
    hold.queue = null;
    queue.holder = null;
    if (hold.listener.needsCleanUp()) {
      hold.state = State.CLOSING;
      rejoin(queue);
      monitor.defer(() -> hold.listener.cleanUp(dropLater(request, () -> markClosed(hold))));
    } else if (queue.size() > 0 && hasTurnLeft(queue, now)) {
      hold.state = State.CLOSED;
      open.remove(hold);
      queue.handOvers++;
      handOver(queue, now);
      Hold next = queue.first();
      if (next != null && now - hold.sinceNanos < SpinWait.MAX_NANOS) {
        monitor.defer(next.listener::isNext);
      }
    } else {
      hold.state = State.CLOSING;
      store.release(request, () -> markClosed(hold), now);
      if (queue.size() == 0 && queue.spec.sharesTurn() && !queue.tryOnly) {
        queue.released = request;
        queue.releasedNanos = now;
        emptied[slotOf(queue.spec)] = queue;
      }
      rejoin(queue);
    }
  }

  void lose(Hold hold, LossReason reason) {
    if (hold.state == State.HELD) {
      Hold.Queue queue = requireNonNull(hold.queue);
      markLost(hold, reason, dropLater(requireNonNull(queue.request), null));
      queue.holder = null;
      rejoin(queue);
    }
  }

  private Runnable dropLater(Request request, @Nullable Runnable done) {
    return () -> monitor.run(now -> store.drop(request, done));
  }

  private void handOver(Hold.Queue queue, long now) {
    Hold next = requireNonNull(queue.first());
    queue.remove(next);
    waiting--;
    queue.holder = next;
    next.token = queue.nextToken++;
    next.sinceNanos = now;
    next.validity = monitor.validity();
    next.state = State.HELD;
    monitor.defer(next.listener::wake);
  }

  /** The queue has given up its request: it makes a new one if anyone is left in it. */
  private void rejoin(Hold.Queue queue) {
    queue.request = queue.size() == 0 ? null : store.want(queue.spec, false, null, queue);
    if (queue.request == null && queue.spec.sharesTurn()) {
      sharedQueues.remove(queue.spec.name(), queue);
      reporter.remove(queue);
    }
  }

  private void dequeue(Hold hold) {
    Hold.Queue queue = requireNonNull(hold.queue);
    queue.remove(hold);
    hold.queue = null;
    waiting--;
    if (queue.size() == 0 && queue.holder == null) {
      store.drop(requireNonNull(queue.request), null);
      rejoin(queue);
    }
  }

  private void end(Hold hold, Refusal refusal) {
    monitor.defer(hold.listener::wake);
    hold.refusal = refusal;
    hold.state = State.REFUSED;
    open.remove(hold);
  }

  private void markLost(Hold hold, LossReason reason, Runnable onceTold) {
    monitor.defer(() -> hold.listener.lost(onceTold));
    hold.queue = null;
    hold.loss = reason;
    hold.state = State.LOST;
    open.remove(hold);
  }

  private void markClosed(Hold hold) {
    monitor.defer(hold.listener::wake);
    hold.state = State.CLOSED;
    open.remove(hold);
  }

  /** Ends the waits and holds whose callers have gone. */
  void endDiscarded(long now) {
    for (Hold hold = open.newest, older; hold != null; hold = older) {
      older = hold.older;
      if (hold.discarded) {
        refuse(hold, new Refusal.Withdrawn());
        release(hold, now);
      }
    }
  }

  void tick(long now) {
    reporter.reportIfOutdated(store, now);
    sharedQueues = sharedQueues.isEmpty() ? new HashMap<>() : sharedQueues; // A map never shrinks.
  }

  /** Ends every wait and hold, and starts empty. If an error stops it, it can be called again. */
  void reset(BatonException cause) {
    for (Hold hold; (hold = open.newest) != null; ) {
      switch (hold.state) {
        case WAITING -> end(hold, new Refusal.Failed(cause));
        case HELD -> markLost(hold, LossReason.EXPIRED, () -> {});
        default -> markClosed(hold);
      }
    }
    reporter.clear();
    Arrays.fill(emptied, null);
    sharedQueues = new HashMap<>();
    waiting = 0;
  }
}
