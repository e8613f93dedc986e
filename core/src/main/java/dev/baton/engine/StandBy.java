package dev.baton.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/*
 * Waking a parked thread takes longer than a quick hold does. So the caller who is next behind quick
 * holders is woken early, and yields the processor in a loop until its turn comes.
 *
 * That pays only while a core is spare. On a saturated machine a yield gives away a whole time
 * slice, for which the lock would stand idle. So standing by is suspended whenever such stalls exceed a twentieth of its time, and for longer each time that they go on. The state is static because the cores are shared.
 * Its updates may race, since it only guides a guess.
 */
public final class StandBy {
  /** A wait shorter than this is worth staying awake for. */
  public static final long QUICK_NANOS = 500_000;

  private static final int MOST_THREADS = Runtime.getRuntime().availableProcessors() / 2;
  private static final int TIME_PER_STALL = 20;
  private static final long MOST_CREDIT_NANOS = MILLISECONDS.toNanos(10);
  private static final long SHORTEST_SUSPENSION_NANOS = MILLISECONDS.toNanos(5);
  private static final long LONGEST_SUSPENSION_NANOS = MILLISECONDS.toNanos(1000);

  private static final AtomicInteger threads = new AtomicInteger();
  private static volatile long creditNanos;
  private static volatile long suspensionNanos = SHORTEST_SUSPENSION_NANOS;
  private static volatile long resumeNanos = System.nanoTime();

  private StandBy() {}

  public static boolean pays() {
    // One of them may be the thread that has just been handed the lock.
    return MOST_THREADS > 0
        && threads.get() <= MOST_THREADS
        && System.nanoTime() - resumeNanos >= 0;
  }

  /** Returns when the wait has ended, or after QUICK_NANOS. */
  @SuppressWarnings("ThreadPriorityCheck") // Unlike a spin, it leaves the core to the holder.
  public static void await(BooleanSupplier waiting) {
    threads.incrementAndGet();
    long start = System.nanoTime();
    long now = start;
    long credit = creditNanos;
    while (waiting.getAsBoolean() && now - start < QUICK_NANOS) {
      long before = now;
      Thread.yield();
      now = System.nanoTime();
      credit += now - before > QUICK_NANOS ? before - now : (now - before) / TIME_PER_STALL;
    }
    threads.decrementAndGet();
    if (credit < 0) {
      resumeNanos = now + suspensionNanos;
      suspensionNanos = Math.min(2 * suspensionNanos, LONGEST_SUSPENSION_NANOS);
    } else if (credit > MOST_CREDIT_NANOS / 2) {
      suspensionNanos = SHORTEST_SUSPENSION_NANOS;
    }
    creditNanos = Math.max(0, Math.min(credit, MOST_CREDIT_NANOS));
  }
}
