package dev.baton.cli;

import dev.baton.BatonException;
import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.RedisUnavailableException;

/** The exit codes. docs/command-line.md lists them. */
final class Exit {
  static final int OK = 0;

  /** A stale token, a refused permit, an unsafe Redis. */
  static final int NO = 1;

  static final int MISUSE = 2;
  static final int UNAVAILABLE = 69;
  static final int BROKEN = 70;
  static final int BUSY = 75;
  static final int LOST = 76;
  static final int REFUSED = 77;
  static final int CANNOT_RUN = 126;
  static final int NOT_FOUND = 127;

  /** Plus the number of the signal. */
  static final int SIGNALLED = 128;

  private Exit() {}

  static int of(Exception failure) {
    if (failure instanceof LockTimeoutException) {
      return BUSY;
    } else if (failure instanceof LeaseLostException) {
      return LOST;
    } else if (failure instanceof RedisUnavailableException) {
      return UNAVAILABLE;
    } else if (failure instanceof BatonException) {
      return REFUSED;
    }
    return failure instanceof IllegalArgumentException ? MISUSE : BROKEN;
  }
}
