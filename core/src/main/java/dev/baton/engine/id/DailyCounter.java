package dev.baton.engine.id;

import dev.baton.engine.table.TableShard;
import dev.baton.id.DailyFormat;
import dev.baton.id.DailyNumbers;
import dev.baton.internal.Inputs;
import dev.baton.internal.Messages;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A strict counter for each day. The date never goes back, whatever clocks and zones do. */
final class DailyCounter implements DailyNumbers {
  private record Day(LocalDate date, CounterBlocks numbers) {}

  private final Supplier<TableShard> shard;
  private final byte[] field;
  private final String what;
  private final ZoneId zone;
  private final ToLongFunction<LocalDate> highestIssuedOn;
  private final DailyFormat format;
  private @Nullable Day latest;

  DailyCounter(
      Supplier<TableShard> shard,
      String name,
      ZoneId zone,
      ToLongFunction<LocalDate> highestIssuedOn,
      DailyFormat format) {
    this.shard = shard;
    this.field = Inputs.prefixed('d', "daily name", name);
    this.what = "no daily number from " + Messages.quoted(name);
    this.zone = zone;
    this.highestIssuedOn = highestIssuedOn;
    this.format = format;
  }

  @Override
  public List<String> next(int count) {
    if (Inputs.idCount(count) == 0) {
      return List.of();
    }
    Day day = today(shard.get().wallMillis());
    long first = day.numbers.takeAll(count);
    return LongStream.range(0, count).mapToObj(i -> format.format(day.date, first + i)).toList();
  }

  private synchronized Day today(long wallMillis) {
    Instant now = Instant.ofEpochMilli(wallMillis);
    LocalDate date = LocalDate.ofInstant(now, zone);
    if (latest == null || date.isAfter(latest.date)) {
      CounterBlocks numbers =
          new CounterBlocks(
              shard, field, date.toEpochDay(), () -> highestIssuedOn.applyAsLong(date), what);
      latest = new Day(date, numbers);
    }
    return latest;
  }
}
