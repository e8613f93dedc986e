package dev.baton.engine.id;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.engine.Events;
import dev.baton.engine.Inputs;
import dev.baton.engine.Timing;
import dev.baton.engine.lock.Locks;
import dev.baton.engine.table.Fields;
import dev.baton.engine.table.Shard;
import dev.baton.engine.table.Shards;
import dev.baton.id.CounterOptions;
import dev.baton.id.DailyFormat;
import dev.baton.id.DailyNumbers;
import dev.baton.id.IdGenerator;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.text.Words;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The generators of one Baton. Asking twice gives the same one, with its blocks or its worker. */
public final class Ids {
  private static final int MOST_GENERATORS = 10_000;

  private record Name(String kind, String name) {}

  private record Made(Object settings, Object generator) {}

  private final Shards shards;
  private final Locks locks;
  private final Timing timing;
  private final @Nullable Events events;
  private final Map<Name, Made> made = new ConcurrentHashMap<>();

  public Ids(Shards shards, Locks locks, Timing timing, @Nullable Events events) {
    this.events = events;
    this.shards = shards;
    this.locks = locks;
    this.timing = timing;
  }

  public IdGenerator sequence(String name) {
    return (IdGenerator)
        once(
            "sequence",
            name,
            "",
            shard ->
                new BlockGenerator(
                    shard,
                    new SequenceSupply(shard, name),
                    SequenceSupply.SMALLEST,
                    SequenceSupply.LARGEST,
                    onBlock(name)));
  }

  public IdGenerator counter(String name, LongSupplier highestIssued, CounterOptions options) {
    requireNonNull(highestIssued, "highestIssued must not be null");
    OptionalInt size = requireNonNull(options, "options must not be null").blockSize();
    return (IdGenerator)
        once("counter", name, size, shard -> newCounter(shard, name, highestIssued, size));
  }

  private IdGenerator newCounter(
      Shard shard, String name, LongSupplier highestIssued, OptionalInt size) {
    String what = "no ID from counter " + Words.quoted(name);
    CounterSupply supply =
        new CounterSupply(shard, Fields.of('k', "counter name", name), 0, highestIssued, what);
    if (size.isEmpty()) {
      return new BlockGenerator(
          shard, supply, CounterSupply.SMALLEST, CounterSupply.LARGEST, onBlock(name));
    }
    int fixed = size.getAsInt();
    return fixed == 1
        ? new StrictCounter(supply)
        : new BlockGenerator(shard, supply, fixed, fixed, onBlock(name));
  }

  private LongConsumer onBlock(String name) {
    return size -> {
      if (events != null) {
        events.post(listener -> listener.tookIdBlock(name, size));
      }
    };
  }

  public Snowflake snowflake(String name, SnowflakeLayout layout) {
    requireNonNull(layout, "layout must not be null");
    return (Snowflake)
        once(
            "snowflake",
            name,
            layout,
            shard -> new LeasedSnowflake(locks, shard, timing, name, layout));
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
            shard -> new Daily(shard, name, zone, highestIssuedOn, format));
  }

  private Object once(String kind, String name, Object settings, Function<Shard, Object> make) {
    Inputs.name(kind + " name", name);
    Made found =
        made.computeIfAbsent(
            new Name(kind, name),
            absent -> {
              if (made.size() >= MOST_GENERATORS) {
                throw new BatonException(
                    "this Baton has " + MOST_GENERATORS + " ID generators, which is the limit");
              }
              return new Made(settings, make.apply(shards.of(name)));
            });
    if (!found.settings.equals(settings)) {
      throw new IllegalArgumentException(
          kind + " " + Words.quoted(name) + " is already in use with other settings");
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
