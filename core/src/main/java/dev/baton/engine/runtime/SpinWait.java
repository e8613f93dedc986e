package dev.baton.engine.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/*
 * Waking a parked thread takes longer than a quick hold does. So the caller who is next behind quick
 * holders is woken early, and yields the processor in a loop until its turn comes.
 *
 * That pays only while a core is spare. On a saturated machine a yield gives away a whole time
 * slice, for which the lock would stand idle. So spinning is suspended whenever such stalls exceed a
 * twentieth of its time, and for longer each time that they go on. Updates may race, since they only
 * guide a guess.
 */
public final class SpinWait {
  /** A wait shorter than this is worth staying awake for. */
  public static final long MAX_NANOS = 500_000;

  private static final int TIME_PER_STALL = 20;
  private static final long MAX_CREDIT_NANOS = MILLISECONDS.toNanos(10);
  private static final long MIN_SUSPENSION_NANOS = MILLISECONDS.toNanos(5);
  private static final long MAX_SUSPENSION_NANOS = MILLISECONDS.toNanos(1000);

  private final Ticker ticker;
  private final int maxThreads = Runtime.getRuntime().availableProcessors() / 2;
  private final AtomicInteger threads = new AtomicInteger();
  private volatile long creditNanos;
  private volatile long suspensionNanos = MIN_SUSPENSION_NANOS;
  private volatile long resumeNanos;

  SpinWait(Ticker ticker) {
    this.ticker = ticker;
    this.resumeNanos = ticker.now();
  }

  public boolean pays() {
    // One of them may be the thread that has just been handed the lock.
    return maxThreads > 0 && threads.get() <= maxThreads && ticker.now() - resumeNanos >= 0;
  }

  /** Returns when the wait has ended, or after MAX_NANOS. */
  @SuppressWarnings("ThreadPriorityCheck") // Yielding leaves the core to the holder.
  public void spinWhile(BooleanSupplier waiting) {
    threads.incrementAndGet();
    long start = ticker.now();
    long now = start;
    long credit = creditNanos;
    while (waiting.getAsBoolean() && now - start < MAX_NANOS) {
      long before = now;
      Thread.yield();
      now = ticker.now();
      credit += now - before > MAX_NANOS ? before - now : (now - before) / TIME_PER_STALL;
    }
    threads.decrementAndGet();
    if (credit < 0) {
      resumeNanos = now + suspensionNanos;
      suspensionNanos = Math.min(2 * suspensionNanos, MAX_SUSPENSION_NANOS);
    } else if (credit > MAX_CREDIT_NANOS / 2) {
      suspensionNanos = MIN_SUSPENSION_NANOS;
    }
    creditNanos = Math.max(0, Math.min(credit, MAX_CREDIT_NANOS));
  }
}
