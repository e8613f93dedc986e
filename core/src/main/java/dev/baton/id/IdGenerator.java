package dev.baton.id;

import dev.baton.internal.Inputs;
import java.util.Arrays;

/**
 * A thread-safe source of unique IDs. They are positive, and those from one generator rise.
 *
 * <p>A call that needs Redis waits through a recovery, ignores interrupts, and throws {@link
 * dev.baton.RedisUnavailableException} after 2 s without an answer. At the end of its range a
 * generator throws {@link dev.baton.BatonException}; it never wraps.
 */
public interface IdGenerator {
  long nextId();

  /** Returns up to a million IDs, in rising order but perhaps with gaps. */
  default long[] nextIds(int count) {
    long[] ids = new long[Inputs.idCount(count)];
    Arrays.setAll(ids, i -> nextId());
    return ids;
  }
}
