package dev.baton.cli;

import static java.util.Objects.requireNonNull;

import dev.baton.Baton;
import dev.baton.id.CounterOptions;
import dev.baton.id.IdGenerator;
import dev.baton.id.SequenceIds;
import dev.baton.id.SnowflakeLayout;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "id",
    description = "Issue IDs, one on each line, or decode one.",
    footer = {
      "  baton id orders --count 5",
      "  baton id orders --kind snowflake",
      "  baton id invoices --kind counter --highest-issued 41000",
      "  baton id --decode 129171456012345"
    })
final class IdCommand extends Subcommand.Reporting {
  private static final int MOST_IDS = 1_000_000;

  private enum Kind {
    SEQUENCE,
    SNOWFLAKE,
    COUNTER
  }

  @Parameters(arity = "0..1", paramLabel = "NAME", description = "The generator.")
  private @Nullable String name;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "How many, up to a million. Default: 1.")
  private int count = 1;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "sequence, snowflake or counter. Default: sequence, or to decode, by the size.")
  private @Nullable Kind kind;

  @Option(
      names = "--highest-issued",
      paramLabel = "N",
      description = "For a counter: the highest ID that is in use, such as max(id).")
  private @Nullable Long highestIssued;

  @Option(
      names = "--bits",
      paramLabel = "T/D/W/S",
      description = "A Snowflake's time, datacenter, worker and sequence bits. Default: 41/5/5/12.")
  private @Nullable String bits;

  @Option(
      names = "--epoch",
      paramLabel = "TIME",
      description = "A Snowflake's epoch, in ms or as in the default, 2026-01-01T00:00:00Z.")
  private @Nullable String epoch;

  @Option(
      names = "--decode",
      paramLabel = "ID",
      description = "Show when and where an ID was issued. Needs no Redis.")
  private @Nullable Long decode;

  @Mixin private final Membership membership = new Membership();

  @Override
  public Integer call() {
    if (decode != null) {
      decode(decode, kind(decode < SequenceIds.END ? Kind.SEQUENCE : Kind.SNOWFLAKE));
    } else if (name == null) {
      throw new IllegalArgumentException("give a generator's NAME, or --decode ID");
    } else {
      issue(Typed.name(name), kind(Kind.SEQUENCE));
    }
    return Exit.OK;
  }

  /** Options that belong to one kind imply it. */
  private Kind kind(Kind otherwise) {
    Set<Kind> asked = EnumSet.noneOf(Kind.class);
    Optional.ofNullable(kind).ifPresent(asked::add);
    if (bits != null || epoch != null) {
      asked.add(Kind.SNOWFLAKE);
    }
    if (highestIssued != null) {
      asked.add(Kind.COUNTER);
    }
    if (asked.size() > 1) {
      throw new IllegalArgumentException(
          "--bits and --epoch are for a snowflake, and --highest-issued for a counter");
    }
    return asked.stream().findAny().orElse(otherwise);
  }

  private void issue(String name, Kind kind) {
    if (count < 1 || count > MOST_IDS) {
      throw new IllegalArgumentException(
          "--count must be from 1 to " + MOST_IDS + ", but was " + count);
    } else if (kind == Kind.COUNTER && highestIssued == null) {
      throw new IllegalArgumentException(
          "a counter needs --highest-issued, in case Redis has forgotten");
    }
    SnowflakeLayout layout = layout();
    long[] ids;
    try (Baton baton = membership.join(target(), "baton id")) {
      IdGenerator generator =
          switch (kind) {
            case SEQUENCE -> baton.sequence(name);
            case SNOWFLAKE -> baton.snowflake(name, layout);
            // One block of just that size leaves no gap.
            case COUNTER ->
                baton.counter(
                    name,
                    () -> requireNonNull(highestIssued),
                    CounterOptions.defaults().blockSize(count));
          };
      ids = generator.nextIds(count);
    }
    if (json) {
      Json.print(
          Json.object("name", name, "ids", LongStream.of(ids).mapToObj(Long::toString).toList()));
    } else {
      LongStream.of(ids).forEach(Terminal.OUT::println);
    }
  }

  private void decode(long id, Kind kind) {
    Map<String, Object> parts = Json.object("id", Long.toString(id), "kind", Json.word(kind));
    switch (kind) {
      case SEQUENCE -> parts.put("time", SequenceIds.timeOf(id).toString());
      case SNOWFLAKE -> {
        SnowflakeLayout.Parts read = layout().decode(id);
        parts.putAll(
            Json.object(
                "time",
                read.time().toString(),
                "datacenter",
                read.datacenter(),
                "worker",
                read.worker(),
                "sequence",
                read.sequence()));
      }
      case COUNTER -> throw new IllegalArgumentException("a counter's ID is only a number");
    }
    if (json) {
      Json.print(parts);
    } else {
      Terminal.table(
          parts.entrySet().stream()
              .map(part -> List.of(part.getKey(), part.getValue().toString()))
              .toList());
    }
  }

  private SnowflakeLayout layout() {
    SnowflakeLayout standard = SnowflakeLayout.standard();
    Instant from = epoch == null ? standard.epoch() : instant(epoch.strip());
    if (bits == null) {
      return standard.withEpoch(from);
    } else if (!bits.matches("(\\s*\\d\\d?\\s*/){3}\\s*\\d\\d?\\s*")) {
      throw new IllegalArgumentException("--bits must be four numbers, as in 41/5/5/12");
    }
    int[] each =
        Stream.of(bits.split("/", -1)).map(String::strip).mapToInt(Integer::parseInt).toArray();
    return new SnowflakeLayout(from, each[0], each[1], each[2], each[3]);
  }

  private static Instant instant(String text) {
    try {
      return text.matches("0|\\d{12,13}")
          ? Instant.ofEpochMilli(Long.parseLong(text))
          : Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "--epoch must be milliseconds since 1970, or a time such as 2026-01-01T00:00:00Z", e);
    }
  }
}
