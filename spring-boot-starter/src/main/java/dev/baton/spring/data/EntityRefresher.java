package dev.baton.spring.data;

import dev.baton.BatonException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.LockMode;
import org.hibernate.StatelessSession;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.collection.spi.PersistentIdentifierBag;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/*
 * Brings managed entities up to date in place, so that every reference to them stays good.
 *
 * EntityManager.refresh() would drop pending changes, and a flush before it would write an old row
 * over a newer one. So this reads the row apart from the persistence context, and merges three ways:
 * what was loaded, what the entity has now, and what the database has now.
 *
 * I1. A property that only the database has changed is taken over. One that only the entity has
 *     changed stays pending.
 * I2. If both have changed a property, or a version has moved under a pending change, it throws.
 * I3. A loaded collection is unloaded, after its pending changes have been flushed.
 * I4. What is gone from the database is put on record, so that a later change to it is not lost unseen.
 */
final class EntityRefresher {
  private static final String LOAD_IT = "Load it, and change it, after the lock is taken";

  private final SessionImplementor session;
  private final PersistenceContext context;
  private final StoredRows rows;

  private final RefreshRecord record;
  private final PostLoadCallbacks postLoad;
  private final UnloadedCollections unloaded;

  EntityRefresher(SessionImplementor session, RefreshRecord record) {
    this.record = record;
    this.unloaded = new UnloadedCollections(this::elementIsGone);
    this.session = session;
    this.rows = new StoredRows(session);
    this.postLoad = new PostLoadCallbacks(session, rows);
    this.context = session.getPersistenceContextInternal();
  }

  void refreshAll() {
    List<Object> entities =
        Stream.of(context.reentrantSafeEntityEntries()).map(Map.Entry::getKey).toList();
    List<Object> existing = entities.stream().filter(this::refreshRow).toList();
    existing.forEach(this::unloadCollections);
    unloaded.loadAll();
    existing.forEach(this::runPostLoad);
  }

  boolean manages(Object entity) {
    return context.isEntryFor(entity);
  }

  /** Returns false if its row is gone, and then it is no longer managed. */
  boolean refreshRow(Object entity) {
    EntityEntry entry = context.getEntry(entity);
    if (entry == null || !isStored(entry)) {
      return entry != null;
    }
    EntityPersister persister = entry.getPersister();
    Object[] own = persister.getValues(entity);
    Object[] loaded = entry.getLoadedState() != null ? entry.getLoadedState() : own; // Read-only.
    Set<Integer> pending = rows.differences(persister, loaded, own);
    boolean exists =
        rows.read(
            persister,
            entry.getId(),
            (stored, reader) -> {
              Set<Integer> changed = rows.differences(persister, loaded, stored);
              if (holdsRowLock(entry)) {
                changed.removeAll(pending); // Only the database's own rounding.
              }
              boolean versionMoved = changed.contains(versionIndex(persister));
              if (!Collections.disjoint(changed, pending) || (versionMoved && !pending.isEmpty())) {
                throw stale(
                    entity,
                    "has a pending change, and someone else has changed "
                        + names(persister, changed),
                    LOAD_IT);
              }
              for (int at = 0; at < own.length; at++) {
                if (loaded[at] instanceof PersistentCollection<?> replaced && replaced != own[at]) {
                  checkUnchanged(
                      entity, replaced, persister.getPropertyTypes()[at], stored[at], reader);
                }
              }
              changed.forEach(at -> takeOver(entity, entry, at, stored[at]));
            });
    if (!exists && !pending.isEmpty()) {
      throw stale(entity, "has a pending change, and was deleted", LOAD_IT);
    } else if (!exists) {
      session.detach(entity);
      Object[] last = rows.copy(persister, own);
      record.addGone(
          entity, () -> !rows.differences(persister, last, persister.getValues(entity)).isEmpty());
    }
    return exists;
  }

  private void elementIsGone(Type type, Object element) {
    if (type.isComponentType()) {
      Object last = type.deepCopy(element, session.getFactory());
      record.addGone(element, () -> rows.differ(type, last, element));
    }
  }

  void runPostLoad(Object entity) {
    postLoad.runIfChanged(entity);
  }

  private void takeOver(Object entity, EntityEntry entry, int at, Object stored) {
    EntityPersister persister = entry.getPersister();
    Type type = persister.getPropertyTypes()[at];
    Object value =
        type.replace(
            stored, persister.getValue(entity, at), session, entity, new IdentityHashMap<>());
    persister.setValue(entity, at, value);
    postLoad.markChanged(entity);
    if (entry.getLoadedState() != null) {
      entry.getLoadedState()[at] = type.deepCopy(value, session.getFactory());
      if (at == versionIndex(persister)) {
        LockMode mode = entry.getLockMode();
        entry.forceLocked(entity, value); // The one way to set the version that an update expects.
        entry.setLockMode(mode);
      }
    }
  }

  /** For an entity that is about to be written, but has not been refreshed since the lock. */
  void checkUnchanged(Object entity) {
    EntityEntry entry = context.getEntry(entity);
    if (entry != null && entry.getLoadedState() != null && !holdsRowLock(entry)) {
      EntityPersister persister = entry.getPersister();
      rows.read(
          persister,
          entry.getId(),
          (stored, reader) -> {
            Set<Integer> changed = rows.differences(persister, entry.getLoadedState(), stored);
            if (!changed.isEmpty()) {
              throw stale(
                  entity,
                  "is about to be written, but someone else has changed "
                      + names(persister, changed),
                  LOAD_IT);
            }
          });
    }
  }

  /** The same for a collection of values. Each entity in any other is written by itself. */
  void checkUnchanged(Object owner, PersistentCollection<?> collection) {
    EntityEntry entry = context.getEntry(owner);
    Object[] own = entry == null ? new Object[0] : entry.getPersister().getValues(owner);
    IntStream.range(0, own.length)
        .filter(at -> own[at] == collection)
        .forEach(
            at -> {
              Type type = entry.getPersister().getPropertyTypes()[at];
              if (!rows.elementType(type).isEntityType()) {
                rows.read(
                    entry.getPersister(),
                    entry.getId(),
                    (stored, reader) ->
                        checkUnchanged(owner, collection, type, stored[at], reader));
              }
            });
  }

  private void checkUnchanged(
      Object owner,
      PersistentCollection<?> collection,
      Type type,
      Object stored,
      StatelessSession reader) {
    Object snapshot = collection.wasInitialized() ? collection.getStoredSnapshot() : null;
    Object before =
        collection instanceof Set && snapshot instanceof Map<?, ?> map ? map.keySet() : snapshot;
    if (before != null
        && !(collection instanceof PersistentIdentifierBag)
        && rows.elementsDiffer(type, before, stored, reader)) {
      throw stale(
          owner,
          "has a pending change in " + collection.getRole() + ", and someone else has changed that",
          LOAD_IT);
    }
  }

  static @Nullable EntityPersister persisterOf(SessionImplementor session, Object entity) {
    return session.getFactory().getMappingMetamodel().findEntityDescriptor(entity.getClass());
  }

  /** Returns -1 if it has no version. */
  static int versionIndex(EntityPersister persister) {
    return persister.isVersioned()
        ? persister.getVersionMapping().getVersionAttribute().getStateArrayPosition()
        : -1;
  }

  private static boolean isStored(EntityEntry entry) {
    return entry.isExistsInDatabase()
        && (entry.getStatus() == Status.MANAGED || entry.getStatus() == Status.READ_ONLY);
  }

  /** Whether this transaction has written the row, which nobody else can have done since. */
  private static boolean holdsRowLock(EntityEntry entry) {
    return entry.getLockMode() == LockMode.WRITE;
  }

  void unloadCollections(Object entity) {
    forEachValue(
        entity,
        (type, value) -> {
          CollectionEntry entry =
              value instanceof PersistentCollection<?> each && each.wasInitialized()
                  ? context.getCollectionEntry(each)
                  : null;
          if (value instanceof PersistentCollection<?> collection
              && entry != null
              && entry.getLoadedPersister() != null) {
            if (collection.isDirty()
                || (collection.getStoredSnapshot() != null
                    && !collection.equalsSnapshot(entry.getLoadedPersister()))) {
              if (!session.isTransactionInProgress()) {
                throw stale(
                    entity,
                    "has a pending change in a collection, outside any transaction",
                    LOAD_IT);
              }
              session.flush();
            }
            postLoad.markChanged(entity);
            unloaded.unload(collection, entry.getLoadedPersister(), rows.elementType(type));
          }
        });
  }

  UnloadedCollections unloaded() {
    return unloaded;
  }

  /** The entity's associations and collections, also those in its embedded objects. */
  void forEachValue(Object entity, BiConsumer<Type, Object> action) {
    EntityEntry entry = context.getEntry(entity);
    if (entry != null) {
      forEachValue(
          entry.getPersister().getPropertyTypes(), entry.getPersister().getValues(entity), action);
    }
  }

  private void forEachValue(
      Type[] types, @Nullable Object[] values, BiConsumer<Type, Object> action) {
    for (int at = 0; at < types.length; at++) {
      Object value = values[at];
      if (value != null && types[at].isAssociationType()) {
        action.accept(types[at], value);
      } else if (value != null && types[at] instanceof CompositeType embedded) {
        forEachValue(embedded.getSubtypes(), embedded.getPropertyValues(value), action);
      }
    }
  }

  static List<String> names(EntityPersister persister, Set<Integer> properties) {
    return properties.stream().map(at -> persister.getPropertyNames()[at]).toList();
  }

  static BatonException stale(Object entity, String what, String fix) {
    return new BatonException(
        "the " + entity.getClass().getSimpleName() + " from before the lock " + what + ". " + fix);
  }
}
