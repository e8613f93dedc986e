package dev.baton.lock;

import java.util.Optional;

/** This process's candidacy for a leadership. It campaigns, again and again, until it is closed. */
public interface Election extends AutoCloseable {
  /**
   * Who leads.
   *
   * @param term higher for each new leader; use it as a fencing token
   */
  record Leader(String label, long term) {}

  /** The two calls take turns, on a thread of the election's own. */
  interface Listener {
    /** Start leading. If this is still running when the leadership ends, it is interrupted. */
    void elected(long term);

    /**
     * Stop leading. A successor starts after this has returned or, if this process is cut off, a
     * tenth of a lease after the loss.
     */
    void deposed();
  }

  /** Answered from the local deadline, with no round trip. */
  boolean isLeader();

  /** Asks Redis who leads now. */
  Optional<Leader> leader();

  /** If it leads: stops, lets the next candidate in, and joins the end of the queue. */
  void stepDown();

  /** Steps down, and campaigns no more. */
  @Override
  void close();
}
