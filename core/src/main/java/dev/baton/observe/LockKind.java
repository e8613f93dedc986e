package dev.baton.observe;

/** The kinds of lock. Each has its own names. */
public enum LockKind {
  LOCK,
  READ_WRITE,
  SEMAPHORE,
  ELECTION,
  JOB,
  CACHE_LOAD,
  SNOWFLAKE
}
