package dev.baton.spring.data;

import dev.baton.BatonException;
import jakarta.persistence.CacheRetrieveMode;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.orm.jpa.EntityManagerHolder;

/**
 * Hibernate's persistence contexts. One that is open when a lock is taken, in a caller's
 * transaction or by open-in-view, would go on returning the entities that it had loaded before.
 *
 * <p>A small context is refreshed at once. That would be quadratic for a transaction that takes
 * many locks, so in a large one each entity is refreshed when it is next reached: see {@link
 * LazyRefresh}.
 */
final class JpaCache implements ReadCache {
  private static final int MAX_REFRESHED_AT_ONCE = 16;

  private final ObjectProvider<EntityManagerFactory> factories;
  private final LazyRefresh.Listeners listeners = new LazyRefresh.Listeners();

  /** The entities whose rows the thread's latest lock found deleted. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<List<WeakReference<Object>>> deleted =
      ThreadLocal.withInitial(ArrayList::new);

  JpaCache(ListableBeanFactory beans) {
    this.factories = beans.getBeanProvider(EntityManagerFactory.class);
  }

  private static SessionImplementor sessionOf(EntityManagerHolder holder) {
    return holder.getEntityManager().unwrap(SessionImplementor.class);
  }

  /** Open-in-view keeps a connection until the request ends, so waiters would starve the holder. */
  @Override
  public void beforeWait() {
    for (EntityManagerHolder holder : ReadCache.bound(EntityManagerHolder.class)) {
      SessionImplementor session = sessionOf(holder);
      LogicalConnectionImplementor connection = session.getJdbcCoordinator().getLogicalConnection();
      if (connection.isPhysicallyConnected()
          && !session.isTransactionInProgress()
          && !connection.getResourceRegistry().hasRegisteredResources()) {
        connection.manualDisconnect(); // The next statement borrows one again.
      }
    }
  }

  @Override
  public void afterLock(boolean bound) {
    deleted.get().clear();
    for (EntityManagerHolder holder :
        bound ? ReadCache.bound(EntityManagerHolder.class) : List.<EntityManagerHolder>of()) {
      bypassSecondLevelCache(holder);
      SessionImplementor session = sessionOf(holder);
      PersistenceContext context = session.getPersistenceContextInternal();
      LazyRefresh lazy = LazyRefresh.of(holder);
      if (lazy != null) {
        lazy.forget();
      } else if (context.getNumberOfManagedEntities() > MAX_REFRESHED_AT_ONCE) {
        LazyRefresh.install(holder, session, listeners);
      } else if (context.getNumberOfManagedEntities() > 0) {
        new EntityRefresher(session)
            .refreshAll()
            .forEach(gone -> deleted.get().add(new WeakReference<>(gone)));
      }
    }
  }

  @Override
  public void afterBegin() {
    ReadCache.bound(EntityManagerHolder.class).forEach(JpaCache::bypassSecondLevelCache);
  }

  private static void bypassSecondLevelCache(EntityManagerHolder holder) {
    holder
        .getEntityManager()
        .setProperty("jakarta.persistence.cache.retrieveMode", CacheRetrieveMode.BYPASS);
  }

  @Override
  public void refreshArguments(@Nullable Object[] arguments, boolean lockIsNew, boolean bound) {
    for (Object argument : arguments) {
      if (bound
          && argument instanceof PersistentCollection<?> collection
          && collection.getOwner() != null) {
        refreshArguments(new Object[] {collection.getOwner()}, false, true);
      }
    }
    Entities.forEachIn(
        arguments,
        entity -> {
          SessionImplementor connected = null;
          for (EntityManagerHolder holder :
              bound ? ReadCache.bound(EntityManagerHolder.class) : List.<EntityManagerHolder>of()) {
            SessionImplementor session = sessionOf(holder);
            LazyRefresh lazy = LazyRefresh.of(holder);
            if (session.getPersistenceContextInternal().isEntryFor(entity)) {
              if (lazy != null && !lazy.refresh(entity)) {
                throw wasDeleted(entity);
              }
              return;
            }
            connected = EntityRefresher.persisterOf(session, entity) != null ? session : connected;
          }
          if (deleted.get().stream().anyMatch(gone -> gone.refersTo(entity))) {
            throw wasDeleted(entity);
          } else if (lockIsNew) {
            checkDetached(entity, connected);
          }
        });
  }

  private static BatonException wasDeleted(Object entity) {
    return EntityRefresher.stale(entity, "was deleted", "Pass its id, and load it under the lock");
  }

  private void checkDetached(Object entity, @Nullable SessionImplementor connected) {
    if (connected != null) {
      new DetachedEntities(connected).check(entity);
      return;
    }
    factories.forEach(
        factory -> {
          try (EntityManager own = factory.createEntityManager()) {
            new DetachedEntities(own.unwrap(SessionImplementor.class)).check(entity);
          }
        });
  }
}
