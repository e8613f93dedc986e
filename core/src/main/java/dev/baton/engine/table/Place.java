package dev.baton.engine.table;

import org.jspecify.annotations.Nullable;

/** One entry that this client has, or wants, in Redis's queue for a lock. */
final class Place {
  /** Only ever moves forward. */
  enum State {
    WAITING,
    HELD,
    LEAVING,
    GONE
  }

  /** Never used twice, so a repeated or late operation cannot touch a later request. */
  final long request;

  final Demand demand;

  /** Whether to take no for an answer, instead of queueing. */
  final boolean once;

  State state = State.WAITING;

  /** Who stands behind it; null once they have moved on. */
  @Nullable Line line;

  /** Who waits to hear that it is gone. */
  @Nullable Hold closer;

  /** The request of a place beside which this one need not queue, or 0. */
  long beside;

  long stamp;
  int handOvers;
  long turnEndNanos;

  /** When it was first sent under the present identity. */
  long sentNanos;

  /** When its hold ends, if the demand has a longest hold. */
  long endNanos;

  /** Whether Redis has put it in the queue, so that its grant comes by mail. */
  boolean queued;

  /** Whether Redis may know of it under the present identity. */
  boolean sent;

  /** Whether it was granted to an earlier identity, and Redis has yet to take it back. */
  boolean unclaimed;

  boolean wasPutOff;
  boolean inOutbox;
  long outboxOrder;

  Place(long request, Demand demand, boolean once, Line line) {
    this.request = request;
    this.demand = demand;
    this.once = once;
    this.line = line;
  }
}
