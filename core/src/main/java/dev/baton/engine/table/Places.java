package dev.baton.engine.table;

import dev.baton.engine.table.Batch.Operation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This client's record of its entries in Redis, which is the truth about what it wants. The outbox
 * holds places, not operations: each is sent as it stands when its batch leaves, and again until
 * Redis confirms it.
 */
final class Places {
  /** A collection that grew past this is replaced once it is empty, since none shrinks. */
  static final int LARGE = 1024;

  private static final Comparator<Place> IN_ORDER = Comparator.comparingLong(p -> p.outboxOrder);

  private final Consumer<Place> onGone;
  private Map<Long, Place> byRequest = new LinkedHashMap<>();
  private Queue<Place> outbox = new PriorityQueue<>(IN_ORDER);
  private final List<Long> putOff = new ArrayList<>();
  private boolean grewLarge;
  private long lastRequest;
  private long lastOrder;
  private int unclaimed;

  /** Whether the present identity is trusted, so that a grant to it would count. */
  private boolean mayAsk;

  Places(Consumer<Place> onGone) {
    this.onGone = onGone;
  }

  Place open(Demand demand, boolean once, Line line) {
    Place place = new Place(++lastRequest, demand, once, line);
    byRequest.put(place.request, place);
    grewLarge |= byRequest.size() > LARGE;
    if (mayAsk) {
      post(place);
    }
    return place;
  }

  /** Gives a place up, whether it is held or awaited. */
  void leave(Place place) {
    place.line = null;
    if (find(place.request) != place) {
      return;
    }
    if (place.sent) {
      claimed(place);
      place.state = Place.State.LEAVING;
      post(place);
    } else {
      forget(place);
    }
  }

  /** Redis does not have this place. */
  void forget(Place place) {
    claimed(place);
    place.state = Place.State.GONE;
    byRequest.remove(place.request);
    onGone.accept(place);
  }

  /** The identity is void, and with it every entry in Redis. Holds will be claimed back. */
  void voidAll() {
    mayAsk = false;
    putOff.clear();
    outbox.forEach(place -> place.inOutbox = false);
    outbox.clear();
    for (Place place : all()) {
      place.sent = false;
      place.queued = false;
      if (place.line == null) {
        forget(place);
      } else if (place.state == Place.State.HELD) {
        unclaimed += place.unclaimed ? 0 : 1;
        place.unclaimed = true;
        post(place);
      }
    }
  }

  /** Drops every place, whatever state an error has left them in. */
  void clear() {
    mayAsk = false;
    unclaimed = 0;
    byRequest = new LinkedHashMap<>();
    outbox = new PriorityQueue<>(IN_ORDER);
  }

  /** The identity is trusted: sends the requests that were held back. */
  void startAsking() {
    if (!mayAsk) {
      mayAsk = true;
      byRequest.values().stream().filter(p -> p.state == Place.State.WAITING).forEach(this::post);
    }
  }

  /** Repeats one request for each lock awaited, which makes Redis look at its holders. */
  void askAgain() {
    Set<Object> asked = new HashSet<>();
    for (Place place : byRequest.values()) {
      // A second try could be granted after the first was refused, and nobody would know.
      boolean queued = place.sent && !place.once && place.state == Place.State.WAITING;
      if (queued && asked.add(ByteBuffer.wrap(place.demand.field))) {
        post(place);
      }
    }
  }

  /** Redis has more to do for this request than fitted one run. */
  void askAgain(long request) {
    Place place = find(request);
    if (place != null && place.sent && place.state == Place.State.WAITING) {
      post(place);
    }
  }

  /** Returns whether a try is put off until {@link #tryAgain}, which happens to it only once. */
  boolean putOff(long request) {
    Place place = find(request);
    if (place == null || !place.once || place.wasPutOff) {
      return false;
    }
    place.wasPutOff = true;
    putOff.add(request);
    return true;
  }

  void tryAgain() {
    putOff.forEach(this::askAgain);
    putOff.clear();
  }

  void post(Place place) {
    if (!place.inOutbox) {
      place.outboxOrder = ++lastOrder;
      repost(place);
    }
  }

  /** Puts a place from an unanswered batch back where it was. */
  void repost(Place place) {
    if (!place.inOutbox) {
      place.inOutbox = true;
      outbox.add(place);
    }
  }

  void fill(Batch batch) {
    for (Place place; !batch.isFull() && (place = outbox.poll()) != null; ) {
      place.inOutbox = false;
      Operation operation =
          switch (place.state) {
            case WAITING -> place.once ? Operation.TRY : Operation.ACQUIRE;
            case HELD -> place.unclaimed || place.demand.maxHoldNanos > 0 ? Operation.CLAIM : null;
            case LEAVING -> Operation.DROP;
            case GONE -> null;
          };
      if (operation != null) {
        place.sentNanos = place.sent ? place.sentNanos : batch.sentNanos;
        place.sent = true;
        batch.add(operation, place);
      }
    }
  }

  void confirm(Operation operation, Place place) {
    if (operation == Operation.CLAIM) {
      claimed(place);
    } else if (operation == Operation.ACQUIRE) {
      place.queued = true;
    } else if (operation == Operation.DROP && place.state == Place.State.LEAVING) {
      forget(place);
    }
  }

  private void claimed(Place place) {
    unclaimed -= place.unclaimed ? 1 : 0;
    place.unclaimed = false;
  }

  void shrink() {
    if (grewLarge && byRequest.isEmpty() && outbox.isEmpty()) {
      grewLarge = false;
      byRequest = new LinkedHashMap<>();
      outbox = new PriorityQueue<>(IN_ORDER);
    }
  }

  @Nullable Place find(long request) {
    return byRequest.get(request);
  }

  List<Place> all() {
    return List.copyOf(byRequest.values());
  }

  int count() {
    return byRequest.size();
  }

  boolean isEmpty() {
    return byRequest.isEmpty();
  }

  boolean hasMail() {
    return !outbox.isEmpty();
  }

  boolean allClaimed() {
    return unclaimed == 0;
  }

  /** At least how many places were given up before they could be sent. */
  int litter() {
    return outbox.size() - byRequest.size();
  }
}
