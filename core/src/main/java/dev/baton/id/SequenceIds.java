package dev.baton.id;

import dev.baton.internal.Inputs;
import java.time.Instant;

/** What can be read from an ID of {@link dev.baton.Baton#sequence}. */
public final class SequenceIds {
  /** Every ID of a sequence is below this. */
  public static final long END = 1L << 53;

  private static final Instant EPOCH = Instant.parse("2026-01-01T00:00:00Z");

  private SequenceIds() {}

  /** About when it was issued, by Redis's clock: as a rule, up to a second before. */
  public static Instant timeOf(long id) {
    return EPOCH.plusMillis(Inputs.within("id", id, 1, END - 1) / 4096);
  }
}
