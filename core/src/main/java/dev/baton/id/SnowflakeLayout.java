package dev.baton.id;

import static java.util.Objects.requireNonNull;

import dev.baton.internal.Inputs;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The bits of a Snowflake ID, from the highest: milliseconds since the epoch, datacenter, worker
 * and a sequence within the millisecond. To continue a table of IDs, give the layout that made
 * them.
 */
public record SnowflakeLayout(
    Instant epoch, int timeBits, int datacenterBits, int workerBits, int sequenceBits) {
  private static final Instant DEFAULT_EPOCH = Instant.parse("2026-01-01T00:00:00Z");

  /** What an ID is made of. */
  public record Parts(Instant time, int datacenter, int worker, int sequence) {}

  public SnowflakeLayout {
    epoch = requireNonNull(epoch, "epoch must not be null").truncatedTo(ChronoUnit.MILLIS);
    Inputs.within("timeBits", timeBits, 1, 52);
    Inputs.within("datacenterBits", datacenterBits, 0, 22);
    Inputs.within("workerBits", workerBits, 0, 22);
    Inputs.within("datacenterBits plus workerBits", (long) datacenterBits + workerBits, 0, 22);
    Inputs.within("sequenceBits", sequenceBits, 1, 22);
    int bits = timeBits + datacenterBits + workerBits + sequenceBits;
    if (bits > 63) {
      throw new IllegalArgumentException(
          "the layout's bits add up to " + bits + ", but a positive long has only 63");
    }
  }

  /** 41/5/5/12 from 2026: 1,024 workers with 4,096 IDs a millisecond each, until 2095. */
  public static SnowflakeLayout standard() {
    return new SnowflakeLayout(DEFAULT_EPOCH, 41, 5, 5, 12);
  }

  /** 53 bits, which JavaScript reads exactly: 32 workers with 128 IDs a millisecond, until 2095. */
  public static SnowflakeLayout javaScriptSafe() {
    return new SnowflakeLayout(DEFAULT_EPOCH, 41, 0, 5, 7);
  }

  public SnowflakeLayout withEpoch(Instant epoch) {
    return new SnowflakeLayout(epoch, timeBits, datacenterBits, workerBits, sequenceBits);
  }

  /** The first moment that does not fit. From then on, generators throw. */
  public Instant end() {
    return epoch.plusMillis(1L << timeBits);
  }

  public Parts decode(long id) {
    int timeShift = datacenterBits + workerBits + sequenceBits;
    Inputs.within("id", id, 0, -1L >>> (64 - timeBits - timeShift));
    return new Parts(
        epoch.plusMillis(id >>> timeShift),
        lowest(datacenterBits, id >>> (workerBits + sequenceBits)),
        lowest(workerBits, id >>> sequenceBits),
        lowest(sequenceBits, id));
  }

  private static int lowest(int bits, long value) {
    return (int) (value & ((1L << bits) - 1));
  }
}
