package dev.baton.engine.lane;

import dev.baton.redis.Address;

/**
 * A heartbeat that Redis has answered, but that counts only if the node was still the primary
 * afterwards. A deposed primary may live on, and would answer just as readily.
 */
public interface Beat {
  long NO_REIGN = -1;

  int shard();

  Address node();

  /** Whether a promoted replica could have taken the node's place. */
  boolean hasHadReplica();

  /** A call that writes to the table. Only the server that answered this beat replies "k". */
  Call probe();

  /**
   * The node was the primary after this beat.
   *
   * @param reign tells one spell as the primary from another, where the witness can
   */
  void confirm(long reign);
}
