package dev.baton.engine.lane;

import dev.baton.redis.Address;

/**
 * A heartbeat that Redis has answered, but that counts only if the node was still the primary
 * afterwards. A deposed primary may live on, and would answer just as readily.
 */
public interface Beat {
  int shard();

  Address node();

  /** A call that writes to the table. Only the server that answered this beat replies "k". */
  Call probe();

  void confirm();

  /** Asks for a new heartbeat, perhaps to another node, if this one has not counted. */
  void retryUnlessConfirmed();
}
