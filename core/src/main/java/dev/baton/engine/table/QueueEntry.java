package dev.baton.engine.table;

import dev.baton.engine.runtime.LinkedNodes;
import dev.baton.engine.store.LockSpec;
import dev.baton.engine.store.StoreShard;
import org.jspecify.annotations.Nullable;

/** One entry that this client has, or wants, in Redis's queue for a lock. */
final class QueueEntry extends LinkedNodes.Node implements StoreShard.Request {
  /** Only ever moves forward, except that a release which has yet to leave can be taken back. */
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

  /** Of its grant. For a try that is waiting, that of the holder who is being asked. */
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

  /** Whether it had to queue, so that others are likely to be queueing behind it. */
  boolean wasContended;

  /** Whether someone has asked if it still holds. Its close then waits for Redis. */
  boolean wasAsked;

  /** Whether Redis has yet to hear the answer. */
  boolean owesAnswer;

  /**
   * Whether it is released, but nothing has happened since that would keep it from being taken
   * back.
   */
  boolean mayRetake;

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
