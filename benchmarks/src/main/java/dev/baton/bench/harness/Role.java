package dev.baton.bench.harness;

/** What an entrant's figure is for. */
public enum Role {
  /** Judged against the targets. */
  BATON,
  /** Does the same job. The fastest peer is the baseline of every ratio. */
  PEER,
  /** Does less, so it is shown but is never the baseline. */
  REFERENCE,
  /** The most that the link or the work itself allows anyone. */
  LIMIT
}
