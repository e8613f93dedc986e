package dev.baton.spring.data;

import dev.baton.BatonException;
import org.springframework.transaction.TransactionDefinition;

/** A lock is refused inside a transaction whose snapshot may be older than the lock. */
final class SnapshotRule {
  private SnapshotRule() {}

  static void check(String lock, int isolation) {
    if (isolation >= TransactionDefinition.ISOLATION_REPEATABLE_READ) {
      throw new BatonException(
          ("cannot take " + lock + " inside a transaction at REPEATABLE READ or stricter, whose")
              + " snapshot may be older than the lock. Take the lock before the transaction begins"
              + " (put @WithLock on the outermost @Transactional method), use READ COMMITTED, or set"
              + " baton.allow-locks-in-snapshots=true");
    }
  }
}
