package dev.baton.engine.lane;

import dev.baton.BatonException;
import org.jspecify.annotations.Nullable;

/** Gathers operations for one shard, until a lane has room for them. No method may block. */
public interface Source {
  /** A batch this large holds Redis for about a millisecond. A count of repeats must fit a byte. */
  int MOST_OPERATIONS = 256;

  /** Stop filling a batch past this many bytes. */
  int MOST_BYTES = 32 * 1024;

  /** Takes the next batch, if there is one. If more is left, it posts its route again. */
  @Nullable Call next();

  /** Takes the heartbeat that awaits a witness, if there is one. */
  default @Nullable Beat takeBeat() {
    return null;
  }

  /** Called at every tick of an outage, which leaves many operations that nobody waits for. */
  default void dropAbandoned() {}

  /** Nothing more will be sent. */
  default void routerClosed() {}

  /** Redis will not serve this shard until someone mends the cause. */
  void refused(BatonException cause);
}
