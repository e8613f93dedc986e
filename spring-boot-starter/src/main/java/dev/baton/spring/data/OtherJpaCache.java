package dev.baton.spring.data;

import dev.baton.BatonException;
import org.springframework.orm.jpa.EntityManagerHolder;

/** Baton can bring only Hibernate's persistence context up to date, so it refuses any other. */
final class OtherJpaCache implements ReadCache {
  @Override
  public void afterLock(boolean bound) {
    if (bound && !ReadCache.bound(EntityManagerHolder.class).isEmpty()) {
      throw new BatonException(
          "cannot take a lock while an EntityManager is open, which may have entities from before the"
              + " lock: Baton can refresh only Hibernate's. Take the lock before the transaction"
              + " begins, and set spring.jpa.open-in-view=false");
    }
  }
}
