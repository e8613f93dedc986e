package dev.baton.engine.store;

import dev.baton.lock.Election;
import java.util.Optional;

/** A server that keeps locks for many processes. Call it only once it has connected. */
public interface LockStore {
  /** The shard that has the locks of this name. Always the same one. */
  StoreShard shard(String name);

  /** Asks the server who holds the lock. It blocks. */
  Optional<Election.Leader> holder(LockSpec spec);

  /** Gives a lock that is in use the spec's capacity. It blocks. */
  void resize(LockSpec spec);

  /**
   * Replaces this client's report of its waits, and returns those of all clients, one after
   * another. A report lasts about a second. It blocks.
   */
  byte[] exchangeWaits(byte[] report);
}
