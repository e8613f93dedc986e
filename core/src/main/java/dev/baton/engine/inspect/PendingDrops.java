package dev.baton.engine.inspect;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.engine.runtime.Ticker;
import dev.baton.observe.LockKind;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A lock that was closed before a listing began may still be in Redis. This has its client send the
 * drop, once for each session that the listing meets.
 */
final class PendingDrops {
  /**
   * By then a client that is running has sent its drops unasked, over any link that Baton allows
   * for.
   */
  private static final long LONGEST_NANOS = MILLISECONDS.toNanos(1000);

  private final InspectScript script;
  private final Ticker ticker;
  private final long startNanos;
  private final Set<List<Long>> met = new HashSet<>();

  PendingDrops(InspectScript script) {
    this.script = script;
    this.ticker = script.router.scheduler;
    this.startNanos = ticker.now();
  }

  /** Reads locks, and again if one of their holders might have closed it. */
  <T> T read(int shard, Supplier<T> reading, Function<T, Collection<StoredLock>> locksOf) {
    while (true) {
      boolean isLate = ticker.now() - startNanos > LONGEST_NANOS;
      T result = reading.get();
      List<Long> holders =
          locksOf.apply(result).stream()
              .filter(lock -> lock.kind() == LockKind.LOCK)
              .flatMap(lock -> lock.grants().stream())
              .map(StoredLock.Grant::session)
              .filter(session -> met.add(List.of((long) shard, session)))
              .toList();
      if (isLate || holders.isEmpty() || !awaitDrops(shard, holders)) {
        return result;
      }
    }
  }

  /** Returns whether any of them closes lazily. */
  private boolean awaitDrops(int shard, List<Long> sessions) {
    ByteBuffer pending = ByteBuffer.allocate(Long.BYTES * (1 + sessions.size())).putDouble(0);
    sessions.forEach(pending::putLong);
    pending.flip();
    for (int round = 0; ; round++) {
      byte[] details = new byte[pending.remaining()];
      pending.get(details);
      pending = script.ask(shard, 'D', details);
      long leftNanos = startNanos + LONGEST_NANOS - ticker.now();
      if (pending.remaining() == Double.BYTES || leftNanos < 0) {
        return round > 0 || leftNanos < 0;
      }
      ticker.sleep(Math.min(leftNanos, 250_000L << Math.min(round, 8)));
    }
  }
}
