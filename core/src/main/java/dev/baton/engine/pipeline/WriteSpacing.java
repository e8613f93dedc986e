package dev.baton.engine.pipeline;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

/**
 * When a further write may follow those that await their replies. On a short link the processors
 * are the limit, so batches should be few and large. On a long one the waiting is, so a call should
 * not sit out another's round trip.
 */
final class WriteSpacing {
  static final int MAX_WRITES = 16;
  private static final int FEW_WRITES = 4;
  private static final int SHORT_LINK_OFFERS = 30;
  private static final int LONG_LINK_OFFERS = 10;
  private static final long SHORT_LINK_NANOS = MICROSECONDS.toNanos(450);
  private static final long SHORT_LINK_GAP_NANOS = MICROSECONDS.toNanos(1000);
  private static final long LONG_LINK_GAP_NANOS = MICROSECONDS.toNanos(300);

  long wroteNanos;

  /** Whether any write has been quick. Under load all are slow, however near the node is. */
  boolean isShort;

  /** How many callers have left their operation for the next write. */
  int offers;

  boolean allowsAfter(int writes, long now) {
    long sinceNanos = now - wroteNanos;
    return writes < MAX_WRITES
        && (isShort
            ? writes == 0 || offers >= SHORT_LINK_OFFERS || sinceNanos >= SHORT_LINK_GAP_NANOS
            : writes < FEW_WRITES
                || offers >= LONG_LINK_OFFERS
                || sinceNanos >= LONG_LINK_GAP_NANOS);
  }

  void wrote(long now) {
    wroteNanos = now;
    offers = 0;
  }

  void answeredIn(long nanos) {
    isShort |= nanos < SHORT_LINK_NANOS;
  }
}
