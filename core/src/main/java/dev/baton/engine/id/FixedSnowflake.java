package dev.baton.engine.id;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Inputs;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** A Snowflake whose worker the user chooses. Its time follows the wall clock, but only forward. */
public final class FixedSnowflake implements Snowflake {
  private record Identity(SnowflakeLayout layout, int number) {}

  /** Two generators for one worker would repeat each other. */
  private static final Map<Identity, FixedSnowflake> MADE = new ConcurrentHashMap<>();

  private final SnowflakeLayout layout;
  private final LongSupplier wallMillis;
  private final AtomicLong wallMinusMonotonic = new AtomicLong(Long.MIN_VALUE);
  private final Worker worker;

  FixedSnowflake(SnowflakeLayout layout, int number, LongSupplier wallMillis) {
    Worker.checkEpoch(layout, wallMillis.getAsLong());
    this.layout = layout;
    this.wallMillis = wallMillis;
    this.worker = new Worker(layout, number, this::millis, millis());
  }

  public static Snowflake of(SnowflakeLayout layout, int datacenter, int worker) {
    requireNonNull(layout, "layout must not be null");
    Inputs.within("datacenter", datacenter, 0, (1L << layout.datacenterBits()) - 1);
    Inputs.within("worker", worker, 0, (1L << layout.workerBits()) - 1);
    return MADE.computeIfAbsent(
        new Identity(layout, datacenter << layout.workerBits() | worker),
        made -> new FixedSnowflake(layout, made.number, System::currentTimeMillis));
  }

  private long millis() {
    // In this order, a pause between the two readings cannot put the time ahead.
    long wallMicros = wallMillis.getAsLong() * 1000;
    long monotonicMicros = System.nanoTime() / 1000;
    long offset = wallMinusMonotonic.get();
    if (wallMicros - monotonicMicros > offset) {
      offset = wallMinusMonotonic.accumulateAndGet(wallMicros - monotonicMicros, Math::max);
    }
    return (monotonicMicros + offset) / 1000;
  }

  @Override
  public long nextId() {
    return worker.nextId();
  }

  @Override
  public SnowflakeLayout layout() {
    return layout;
  }
}
