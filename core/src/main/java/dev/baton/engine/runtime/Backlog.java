package dev.baton.engine.runtime;

import dev.baton.BatonException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;

/** One limit on the calls that wait in several queues, so that more shards take no more heap. */
public final class Backlog {
  public static final int MAX_CALLS = 100_000;

  /** A shorter queue is never refused, so the calls for a dead node do not shut out the others. */
  private static final int SHORT_QUEUE = 256;

  private final List<IntSupplier> queues = new CopyOnWriteArrayList<>();

  /** {@code length} is read with no lock, so it may be a little out of date. */
  public void include(IntSupplier length) {
    queues.add(length);
  }

  /** Whether a queue of this length must refuse a further call. */
  public boolean refuses(int length) {
    if (length < SHORT_QUEUE) {
      return false;
    }
    int calls = 0;
    for (IntSupplier queue : queues) {
      calls += queue.getAsInt();
    }
    return calls >= MAX_CALLS;
  }

  public static BatonException refusal() {
    return new BatonException(MAX_CALLS + " calls are waiting already, which is the limit");
  }
}
