package dev.baton.engine.id;

import dev.baton.engine.Inputs;
import dev.baton.engine.table.Fields;
import dev.baton.engine.table.Shard;
import dev.baton.id.DailyFormat;
import dev.baton.id.DailyNumbers;
import dev.baton.text.Words;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A strict counter for each day. The date never goes back, whatever clocks and zones do. */
final class Daily implements DailyNumbers {
  private record Day(LocalDate date, CounterSupply numbers) {}

  private final Shard shard;
  private final byte[] field;
  private final String what;
  private final ZoneId zone;
  private final ToLongFunction<LocalDate> highestIssuedOn;
  private final DailyFormat format;
  private @Nullable Day latest;

  Daily(
      Shard shard,
      String name,
      ZoneId zone,
      ToLongFunction<LocalDate> highestIssuedOn,
      DailyFormat format) {
    this.shard = shard;
    this.field = Fields.of('d', "daily name", name);
    this.what = "no daily number from " + Words.quoted(name);
    this.zone = zone;
    this.highestIssuedOn = highestIssuedOn;
    this.format = format;
  }

  @Override
  public List<String> next(int count) {
    if (Inputs.idCount(count) == 0) {
      return List.of();
    }
    Day day = today();
    long first = day.numbers.takeAll(count);
    return LongStream.range(0, count).mapToObj(i -> format.format(day.date, first + i)).toList();
  }

  private synchronized Day today() {
    Instant now = Instant.ofEpochMilli(shard.table.wallMillis(System.nanoTime()));
    LocalDate date = LocalDate.ofInstant(now, zone);
    if (latest == null || date.isAfter(latest.date)) {
      CounterSupply numbers =
          new CounterSupply(
              shard, field, date.toEpochDay(), () -> highestIssuedOn.applyAsLong(date), what);
      latest = new Day(date, numbers);
    }
    return latest;
  }
}
