package dev.baton.engine.id;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.engine.lock.StoreLocks;
import dev.baton.engine.runtime.EventPublisher;
import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.table.LockTable;
import dev.baton.engine.table.TableShard;
import dev.baton.id.CounterOptions;
import dev.baton.id.DailyFormat;
import dev.baton.id.DailyNumbers;
import dev.baton.id.IdGenerator;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.internal.Inputs;
import dev.baton.internal.Messages;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The generators of one Baton. Asking twice gives the same one, with its blocks or its worker. */
public final class Ids {
  private static final int MAX_GENERATORS = 10_000;

  private record Name(String kind, String name) {}

  private record Made(Object settings, Object generator) {}

  private final LockTable table;
  private final StoreLocks locks;
  private final Ticker ticker;
  private final EventPublisher events;
  private final Map<Name, Made> made = new ConcurrentHashMap<>();

  public Ids(LockTable table, StoreLocks locks, Ticker ticker, EventPublisher events) {
    this.events = events;
    this.table = table;
    this.locks = locks;
    this.ticker = ticker;
  }

  public IdGenerator sequence(String name) {
    return (IdGenerator)
        once(
            "sequence",
            name,
            "",
            shard ->
                new BlockGenerator(
                    ticker,
                    new SequenceBlocks(shard, name, ticker),
                    SequenceBlocks.SMALLEST,
                    SequenceBlocks.LARGEST,
                    onBlock(name)));
  }

  public IdGenerator counter(String name, LongSupplier highestIssued, CounterOptions options) {
    requireNonNull(highestIssued, "highestIssued must not be null");
    OptionalInt size = requireNonNull(options, "options must not be null").blockSize();
    return (IdGenerator)
        once("counter", name, size, shard -> newCounter(shard, name, highestIssued, size));
  }

  private IdGenerator newCounter(
      Supplier<TableShard> shard, String name, LongSupplier highestIssued, OptionalInt size) {
    String what = "no ID from counter " + Messages.quoted(name);
    CounterBlocks source =
        new CounterBlocks(
            shard, Inputs.prefixed('k', "counter name", name), 0, highestIssued, what);
    if (size.isEmpty()) {
      return new BlockGenerator(
          ticker, source, CounterBlocks.SMALLEST, CounterBlocks.LARGEST, onBlock(name));
    }
    int fixed = size.getAsInt();
    return fixed == 1
        ? new StrictCounter(source)
        : new BlockGenerator(ticker, source, fixed, fixed, onBlock(name));
  }

  private LongConsumer onBlock(String name) {
    return size -> events.publishLater(listener -> listener.tookIdBlock(name, size));
  }

  public Snowflake snowflake(String name, SnowflakeLayout layout) {
    requireNonNull(layout, "layout must not be null");
    Worker.checkEpoch(layout, System.currentTimeMillis());
    return (Snowflake)
        once(
            "snowflake",
            name,
            layout,
            shard -> new LeasedSnowflake(locks, shard, ticker, name, layout));
  }

  public DailyNumbers daily(
      String name, ZoneId zone, ToLongFunction<LocalDate> highestIssuedOn, DailyFormat format) {
    requireNonNull(zone, "zone must not be null");
    requireNonNull(highestIssuedOn, "highestIssuedOn must not be null");
    requireNonNull(format, "format must not be null");
    return (DailyNumbers)
        once(
            "daily",
            name,
            List.of(zone, format),
            shard -> new DailyCounter(shard, name, zone, highestIssuedOn, format));
  }

  private Object once(
      String kind, String name, Object settings, Function<Supplier<TableShard>, Object> make) {
    Inputs.name(kind + " name", name);
    Made found =
        made.computeIfAbsent(
            new Name(kind, name),
            absent -> {
              if (made.size() >= MAX_GENERATORS) {
                throw new BatonException(
                    "this Baton has " + MAX_GENERATORS + " ID generators, which is the limit");
              }
              return new Made(settings, make.apply(() -> table.shard(name)));
            });
    if (!found.settings.equals(settings)) {
      throw new IllegalArgumentException(
          kind + " " + Messages.quoted(name) + " is already in use with other settings");
    }
    return found.generator;
  }

  public void close() {
    for (Made each : made.values()) {
      if (each.generator instanceof BlockGenerator blocks) {
        blocks.close();
      }
    }
  }
}
