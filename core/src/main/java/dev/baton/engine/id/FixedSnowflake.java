package dev.baton.engine.id;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.runtime.Ticker;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.internal.Inputs;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** A Snowflake whose worker the user chooses. Its time follows the wall clock, but only forward. */
public final class FixedSnowflake implements Snowflake {
  private record Identity(SnowflakeLayout layout, int number) {}

  /** Two generators for one worker would repeat each other, so this alone is shared by the JVM. */
  private static final Map<Identity, FixedSnowflake> MADE = new ConcurrentHashMap<>();

  private final SnowflakeLayout layout;
  private final LongSupplier wallMillis;

  private final Ticker ticker;
  private final Worker worker;
  private long timeNanos;
  private long readNanos;

  FixedSnowflake(SnowflakeLayout layout, int number, LongSupplier wallMillis, Ticker ticker) {
    this.ticker = ticker;
    this.readNanos = ticker.now();
    Worker.checkEpoch(layout, wallMillis.getAsLong());
    this.layout = layout;
    this.wallMillis = wallMillis;
    this.worker = new Worker(layout, number, this::millis, millis(), ticker);
  }

  public static Snowflake of(SnowflakeLayout layout, int datacenter, int worker) {
    requireNonNull(layout, "layout must not be null");
    Inputs.within("datacenter", datacenter, 0, (1L << layout.datacenterBits()) - 1);
    Inputs.within("worker", worker, 0, (1L << layout.workerBits()) - 1);
    return MADE.computeIfAbsent(
        new Identity(layout, datacenter << layout.workerBits() | worker),
        made -> new FixedSnowflake(layout, made.number, System::currentTimeMillis, Ticker.SYSTEM));
  }

  /**
   * After a step back it runs at half speed until the wall clock has caught up, ready for a
   * restart.
   */
  private synchronized long millis() {
    long now = ticker.now();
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
