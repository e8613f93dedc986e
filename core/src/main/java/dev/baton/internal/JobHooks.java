package dev.baton.internal;

import dev.baton.lock.DistributedLock;
import java.time.Instant;

/** The two parts of {@code runOnce}, for a scheduler that must not block. */
public interface JobHooks {
  /** The latest time that anyone has claimed, and who that was. */
  record Claim(Instant time, long claimant) {}

  /** The lock that keeps a job's runs apart. */
  DistributedLock lockOf(String job);

  /** Records the claim if it is later than the one that stands, and returns the one that does. */
  Claim claim(String job, Claim claim);
}
