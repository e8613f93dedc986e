package dev.baton.engine.table;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.runtime.LinkedNodes;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.Refusal;
import dev.baton.engine.store.StoreShard;
import dev.baton.engine.table.Batch.Operation;
import dev.baton.engine.table.QueueEntry.State;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This client's record of its entries in Redis, which is the truth about what it wants. The outbox
 * holds entries, not operations: each is sent as it stands when its batch leaves, and again until
 * Redis confirms it.
 */
final class QueueEntries {

  private static final Comparator<QueueEntry> BY_END =
      (one, other) ->
          Long.signum(
              one.endNanos == other.endNanos ? one.id - other.id : one.endNanos - other.endNanos);

  /** Behind more, a drop might miss the next batch, so its close waits. */
  private static final int MAX_UNSENT = 100;

  /** Leaves room for a last round trip of 500 ms within a call's grace. */
  private static final long MAX_AWAIT_HOLDER_NANOS = Timing.GRACE_NANOS * 3 / 5;

  private final Timing timing;
  private Map<Long, QueueEntry> byId = new LinkedHashMap<>();
  private LinkedNodes<QueueEntry> outbox = new LinkedNodes<>();
  private final List<Long> putOff = new ArrayList<>();

  /** Entries whose hold has more than a lease to go until its limit, soonest first. */
  private final NavigableSet<QueueEntry> longHolds = new TreeSet<>(BY_END);

  /** Tries that wait for the session to be served. */
  private final List<QueueEntry> heldBackTries = new ArrayList<>();

  /** Tries that are sent again once a holder may have answered. */
  private final List<QueueEntry> awaitingHolders = new ArrayList<>();

  private long lastId;
  private long lastOrder;
  private int waiting;
  private int leaving;
  private int unclaimed;

  /** Whether the present session is served, so that a grant to it would count. */
  private boolean mayAsk;

  QueueEntries(Timing timing) {
    this.timing = timing;
  }

  QueueEntry add(LockSpec spec, boolean tryOnly, long downgraded, StoreShard.Listener listener) {
    QueueEntry entry = new QueueEntry(++lastId, spec, tryOnly, downgraded, listener);
    byId.put(entry.id, entry);
    waiting++;
    if (mayAsk) {
      send(entry);
    } else if (tryOnly) {
      heldBackTries.add(entry);
    }
    return entry;
  }

  /** Gives an entry up, whether it is held or awaited. */
  void drop(QueueEntry entry, @Nullable Runnable done) {
    entry.onGone = done;
    if (byId.get(entry.id) == entry && entry.sent) {
      move(entry, State.LEAVING);
      send(entry);
    } else {
      forget(entry);
    }
  }

  /**
   * Whether Redis has this exclusive hold, nobody has asked about it, and its drop would leave
   * soon.
   */
  boolean mayDropLazily(QueueEntry entry) {
    return entry.state == State.HELD
        && entry.spec.kind() == LockSpec.Kind.EXCLUSIVE
        && !entry.unclaimed
        && !entry.wasAsked
        && outbox.size() < MAX_UNSENT;
  }

  boolean retake(QueueEntry entry) {
    if (!entry.mayRetake || entry.state != State.LEAVING) {
      return false;
    }
    outbox.remove(entry);
    move(entry, State.HELD);
    return true;
  }

  /** Any news of a released entry, such as a revocation, means that it has to go. */
  void heardOf(long id) {
    QueueEntry entry = leaving == 0 ? null : byId.get(id);
    if (entry != null) {
      entry.mayRetake = false;
    }
  }

  /** Someone's try depends on whether this entry still holds. */
  void asked(long id) {
    QueueEntry entry = byId.get(id);
    if (entry != null && entry.state != State.LEAVING) {
      entry.wasAsked = true;
      entry.owesAnswer = true;
      send(entry);
    }
  }

  /**
   * Returns whether a try waits for this holder's answer. A later holder came after the try began,
   * and so counts.
   */
  boolean awaitHolder(QueueEntry entry, long holdersStamp, long now) {
    if ((entry.stamp != 0 && entry.stamp != holdersStamp)
        || now - entry.sentNanos > MAX_AWAIT_HOLDER_NANOS) {
      return false;
    }
    entry.stamp = holdersStamp;
    return awaitingHolders.add(entry);
  }

  void tryAgain() {
    awaitingHolders.forEach(this::askAgain);
    awaitingHolders.clear();
  }

  /** Redis does not have this entry. */
  private void forget(QueueEntry entry) {
    if (byId.remove(entry.id, entry)) {
      move(entry, State.GONE);
      outbox.remove(entry);
    }
    if (entry.onGone != null) {
      entry.onGone.run();
      entry.onGone = null;
    }
  }

  private void move(QueueEntry entry, State next) {
    leaving += (next == State.LEAVING ? 1 : 0) - (entry.state == State.LEAVING ? 1 : 0);
    waiting -= entry.state == State.WAITING ? 1 : 0;
    if (entry.state == State.HELD && entry.spec.maxHoldNanos() > 0) {
      longHolds.remove(entry);
    }
    claimed(entry);
    entry.state = next;
  }

  private void claimed(QueueEntry entry) {
    unclaimed -= entry.unclaimed ? 1 : 0;
    entry.unclaimed = false;
  }

  /** Null unless someone still stands behind the entry with this id. */
  @Nullable QueueEntry wanted(long id) {
    QueueEntry entry = byId.get(id);
    return entry != null && entry.isWanted() ? entry : null;
  }

  /** {@code fetchedNanos} is when the last batch left that did not bring this grant back. */
  void granted(QueueEntry entry, long stamp, long fetchedNanos, long now) {
    if (entry.state == State.WAITING) {
      // So the grant was made later than that, whatever Redis's clock says.
      long notBefore = entry.queued ? fetchedNanos : entry.sentNanos;
      long startNanos = now + Math.min(0, notBefore + timing.marginNanos() / 2 - now);
      move(entry, State.HELD);
      entry.stamp = stamp;
      entry.endNanos = startNanos + entry.spec.maxHoldNanos();
      if (entry.endNanos - now > timing.leaseNanos()) {
        longHolds.add(entry);
      }
      entry.listener.granted(Tokens.firstOf(stamp), entry.endNanos, now);
    }
  }

  void refused(QueueEntry entry, Refusal refusal) {
    if (entry.state == State.WAITING) {
      entry.sent &= !entry.tryOnly;
      entry.listener.refused(refusal);
    }
  }

  void tellAll(Consumer<StoreShard.Listener> event) {
    for (QueueEntry entry : List.copyOf(byId.values())) {
      if (entry.isWanted()) {
        event.accept(entry.listener);
      }
    }
  }

  /**
   * The session is void, and with it every entry in Redis. Holds are claimed back, and with {@code
   * keepsLost} also those whose holders have yet to be told of their loss.
   */
  void endSession(boolean keepsLost) {
    mayAsk = false;
    putOff.clear();
    awaitingHolders.clear();
    heldBackTries.clear();
    for (QueueEntry entry : List.copyOf(byId.values())) {
      outbox.remove(entry);
      entry.sent = false;
      entry.queued = false;
      if (entry.state == State.HELD && (keepsLost || entry.isWanted())) {
        unclaimed += entry.unclaimed ? 0 : 1;
        entry.unclaimed = true;
        send(entry);
      } else if (!entry.isWanted()) {
        forget(entry);
      } else if (entry.tryOnly) {
        heldBackTries.add(entry);
      }
    }
  }

  /** Drops every entry, whatever state an error has left them in. */
  void clear() {
    mayAsk = false;
    waiting = 0;
    leaving = 0;
    awaitingHolders.clear();
    unclaimed = 0;
    longHolds.clear();
    heldBackTries.clear();
    byId = new LinkedHashMap<>();
    outbox = new LinkedNodes<>();
  }

  /** The session is served: sends the requests that were held back. */
  void startAsking() {
    if (!mayAsk) {
      mayAsk = true;
      heldBackTries.clear();
      byId.values().stream().filter(entry -> entry.state == State.WAITING).forEach(this::send);
    }
  }

  void refuseHeldBackTries(Supplier<Refusal> why) {
    heldBackTries.stream()
        .filter(QueueEntry::isWanted)
        .toList()
        .forEach(entry -> refused(entry, why.get()));
  }

  /** A heartbeat has counted: sends the tries that were put off. */
  void heartbeatConfirmed() {
    putOff.forEach(id -> askAgain(byId.get(id)));
    putOff.clear();
  }

  /** Repeats one request for each lock awaited, which makes Redis look at its holders. */
  void askAgainForEachLock() {
    if (waiting == 0) {
      return;
    }
    Set<ByteBuffer> asked = new HashSet<>();
    for (QueueEntry entry : byId.values()) {
      // A second try could be granted after the first was refused, and nobody would know.
      boolean queued = entry.sent && !entry.tryOnly && entry.state == State.WAITING;
      if (queued && asked.add(ByteBuffer.wrap(entry.spec.key()))) {
        send(entry);
      }
    }
  }

  void askAgain(@Nullable QueueEntry entry) {
    if (entry != null && entry.sent && entry.state == State.WAITING) {
      send(entry);
    }
  }

  /** Returns whether a try is put off until a heartbeat counts, which happens to it only once. */
  boolean putOff(QueueEntry entry) {
    if (!entry.tryOnly || entry.wasPutOff) {
      return false;
    }
    entry.wasPutOff = true;
    return putOff.add(entry.id);
  }

  private void send(QueueEntry entry) {
    if (!outbox.contains(entry)) {
      entry.outboxOrder = ++lastOrder;
      outbox.add(entry, null);
    }
  }

  /** Puts an entry from an unanswered batch back where it was. */
  void resend(QueueEntry entry) {
    if (!outbox.contains(entry) && entry.state != State.GONE) {
      QueueEntry successor = outbox.first();
      while (successor != null && successor.outboxOrder < entry.outboxOrder) {
        successor = outbox.after(successor);
      }
      outbox.add(entry, successor);
    }
  }

  void fill(Batch batch) {
    for (QueueEntry entry; !batch.isFull() && (entry = outbox.first()) != null; ) {
      outbox.remove(entry);
      Operation operation =
          switch (entry.state) {
            case WAITING -> entry.tryOnly ? Operation.TRY : Operation.ACQUIRE;
            case HELD -> entry.unclaimed || entry.spec.maxHoldNanos() > 0 ? Operation.CLAIM : null;
            case LEAVING, GONE -> Operation.DROP;
          };
      entry.mayRetake = false;
      if (entry.owesAnswer && entry.state != State.LEAVING) {
        batch.add(Operation.HOLDS, entry);
      }
      if (operation != null) {
        entry.sentNanos = entry.sent ? entry.sentNanos : batch.sentNanos;
        entry.sent = true;
        batch.add(operation, entry);
      }
    }
    batch.noteEntries(byId.size());
  }

  void confirm(Operation operation, QueueEntry entry) {
    if (operation == Operation.CLAIM) {
      claimed(entry);
    } else if (operation == Operation.ACQUIRE) {
      entry.queued = true;
      entry.wasContended |= entry.state == State.WAITING;
    } else if (operation == Operation.HOLDS) {
      entry.owesAnswer = false;
    } else if (operation == Operation.DROP) {
      forget(entry);
    }
  }

  void tick(long now) {
    tryAgain();
    // Others' readings reach back only a lease, so Redis is told when a limit comes that close.
    while (!longHolds.isEmpty() && longHolds.first().endNanos - now < timing.expiryNanos()) {
      send(requireNonNull(longHolds.pollFirst()));
    }
    heldBackTries.removeIf(entry -> entry.state != State.WAITING);
    byId = byId.isEmpty() ? new LinkedHashMap<>() : byId; // A map never shrinks.
  }

  int count() {
    return byId.size();
  }

  boolean hasUnconfirmedDrops() {
    return leaving > 0;
  }

  boolean hasUnsent() {
    return outbox.size() > 0;
  }

  boolean hasWaiting() {
    return waiting > 0;
  }

  boolean allClaimed() {
    return unclaimed == 0;
  }
}
