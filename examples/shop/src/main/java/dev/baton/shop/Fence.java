package dev.baton.shop;

import org.springframework.dao.OptimisticLockingFailureException;

/** Every write carries its lock's token, so an instance that froze past its lease writes no row. */
final class Fence {
  private Fence() {}

  static void check(int rowsWritten) {
    if (rowsWritten == 0) {
      throw new OptimisticLockingFailureException("a later holder of the lock has written the row");
    }
  }
}
