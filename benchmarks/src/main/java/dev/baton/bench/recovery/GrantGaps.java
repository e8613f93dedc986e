package dev.baton.bench.recovery;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Asks for a free lock again and again around a fault, to find the longest time without a grant.
 */
final class GrantGaps {
  /** Longer than a heartbeat, so that it sees a failover that nothing has announced. */
  private static final long WATCH_NANOS = TimeUnit.SECONDS.toNanos(4);

  private volatile boolean struck;
  private volatile long struckNanos;

  private GrantGaps() {}

  /** {@code strike} returns how long no server was running, which does not count. */
  static long longest(BooleanSupplier takeAndRelease, LongSupplier strike)
      throws InterruptedException, ExecutionException, TimeoutException {
    GrantGaps gaps = new GrantGaps();
    CompletableFuture<Long> longest =
        CompletableFuture.supplyAsync(
            () -> gaps.watch(takeAndRelease),
            task -> {
              Thread thread = new Thread(task);
              thread.setDaemon(true);
              thread.start();
            });
    long downNanos;
    try {
      downNanos = strike.getAsLong();
    } finally {
      gaps.struckNanos = System.nanoTime();
      gaps.struck = true;
    }
    return Math.max(0, longest.get(2, TimeUnit.MINUTES) - downNanos);
  }

  private long watch(BooleanSupplier takeAndRelease) {
    long longest = 0;
    for (long last = System.nanoTime();
        !struck || last - struckNanos < WATCH_NANOS;
        LockSupport.parkNanos(1_000_000)) {
      if (takeAndRelease.getAsBoolean()) {
        longest = Math.max(longest, System.nanoTime() - last);
        last = System.nanoTime();
      }
    }
    return longest;
  }
}
