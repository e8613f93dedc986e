package dev.baton.spring.data;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.stream.IntStream;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;

/**
 * Nothing records what a detached entity had when it was loaded, so it cannot be merged with its
 * row. It is refused if it differs, or if anything does that would be saved with it.
 */
final class DetachedEntities {
  private final SessionImplementor session;
  private final StoredRows rows;
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  DetachedEntities(SessionImplementor session) {
    this.session = session;
    this.rows = new StoredRows(session);
  }

  void check(Object entity) {
    EntityPersister persister = EntityRefresher.persisterOf(session, entity);
    Object id = persister == null ? null : persister.getIdentifier(entity, session);
    if (persister == null
        || id == null
        || !seen.add(entity)
        || session.getPersistenceContextInternal().isEntryFor(entity)) {
      return;
    }
    Object[] own = persister.getValues(entity);
    Type[] types = persister.getPropertyTypes();
    rows.read(
        persister,
        id,
        (stored, reader) -> {
          Set<Integer> changed = rows.differences(persister, own, stored);
          if (persister.isVersioned()) {
            changed.removeIf(at -> at != EntityRefresher.versionIndex(persister));
          } else {
            IntStream.range(0, own.length)
                .filter(
                    at ->
                        own[at] instanceof PersistentCollection<?> loaded
                            && loaded.wasInitialized()
                            && rows.elementsDiffer(types[at], loaded, stored[at], reader))
                .forEach(changed::add);
          }
          if (!changed.isEmpty()) {
            throw EntityRefresher.stale(
                entity,
                "is detached, and differs from the database in "
                    + EntityRefresher.names(persister, changed),
                "Pass its id and any new values instead, and load it under the lock");
          }
        });
    for (int at = 0; at < own.length; at++) {
      if (persister.getPropertyCascadeStyles()[at].doCascade(CascadingActions.MERGE)) {
        Entities.forEachIn(own[at], this::check);
      }
    }
  }
}
