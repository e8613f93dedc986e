package dev.baton.engine.id;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Inputs;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** A Snowflake whose worker the user chooses. Its time follows the wall clock, but only forward. */
public final class FixedSnowflake implements Snowflake {
  private record Identity(SnowflakeLayout layout, int number) {}

  /** Two generators for one worker would repeat each other. */
  private static final Map<Identity, FixedSnowflake> MADE = new ConcurrentHashMap<>();

  private final SnowflakeLayout layout;
  private final LongSupplier wallMillis;

  private final Worker worker;
  private long timeNanos;
  private long readNanos = System.nanoTime();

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

  /**
   * After a step back it runs at half speed until the wall clock has caught up, ready for a
   * restart.
   */
  private synchronized long millis() {
    long now = System.nanoTime();
    timeNanos = Math.max(wallMillis.getAsLong() * 1_000_000, timeNanos + (now - readNanos) / 2);
    readNanos = now;
    return timeNanos / 1_000_000;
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
