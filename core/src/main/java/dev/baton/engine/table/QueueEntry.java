package dev.baton.engine.table;

import dev.baton.engine.runtime.LinkedNodes;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.StoreShard;
import org.jspecify.annotations.Nullable;

/** One entry that this client has, or wants, in Redis's queue for a lock. */
final class QueueEntry extends LinkedNodes.Node implements StoreShard.Request {
  /** Only ever moves forward. */
  enum State {
    WAITING,
    HELD,
    LEAVING,
    GONE
  }

  /** Never used twice, so a repeated or late operation cannot touch a later request. */
  final long id;

  final LockSpec spec;
  final boolean tryOnly;
  final StoreShard.Listener listener;

  /** The id of a held entry that lets this one pass the queue, or 0. */
  final long downgraded;

  State state = State.WAITING;
  @Nullable Runnable onGone;
  long stamp;

  /** When it was first sent in the present session. */
  long sentNanos;

  /** When its hold ends, if the spec has a limit. */
  long endNanos;

  /** Whether Redis has put it in the queue, so that its grant comes as a notification. */
  boolean queued;

  /** Whether Redis may know of it in the present session. */
  boolean sent;

  /** Whether it was granted in an earlier session, and Redis has yet to take it back. */
  boolean unclaimed;

  boolean wasPutOff;
  long outboxOrder;

  QueueEntry(
      long id, LockSpec spec, boolean tryOnly, long downgraded, StoreShard.Listener listener) {
    this.id = id;
    this.spec = spec;
    this.tryOnly = tryOnly;
    this.downgraded = downgraded;
    this.listener = listener;
  }

  boolean isWanted() {
    return listener.wants(this);
  }
}
