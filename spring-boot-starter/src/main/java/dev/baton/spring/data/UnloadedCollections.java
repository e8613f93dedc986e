package dev.baton.spring.data;

import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.AbstractPersistentCollection;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.collection.spi.PersistentIdentifierBag;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.type.Type;
import org.springframework.beans.PropertyAccessor;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.util.ReflectionUtils;

/**
 * Makes loaded collections load again when they are next used. Hibernate itself can only replace a
 * collection, and a change made through a reference to the old one would be lost.
 */
final class UnloadedCollections {
  /** {@code elements} is what the collection's fields held before. */
  private record Former(Type type, boolean ordered, Map<String, Object> elements) {}

  private final IdentityHashMap<PersistentCollection<?>, Former> former = new IdentityHashMap<>();

  private final BiConsumer<Type, Object> gone;

  /** {@code gone} is told of each element that a collection no longer has once it is loaded. */
  UnloadedCollections(BiConsumer<Type, Object> gone) {
    this.gone = gone;
  }

  void unload(PersistentCollection<?> collection, CollectionPersister persister, Type type) {
    PropertyAccessor fields = PropertyAccessorFactory.forDirectFieldAccess(collection);
    Map<String, Object> elements = new HashMap<>();
    ReflectionUtils.doWithFields(
        collection.getClass(),
        field -> {
          Object value = fields.getPropertyValue(field.getName());
          if (value instanceof Collection || value instanceof Map) {
            elements.put(field.getName(), value);
            fields.setPropertyValue(field.getName(), null);
          }
        },
        field ->
            ReflectionUtils.COPYABLE_FIELDS.matches(field)
                && field.getDeclaringClass() != AbstractPersistentCollection.class);
    fields.setPropertyValue("initialized", false);
    boolean ordered =
        persister.hasIndex()
            || persister.hasOrdering()
            || collection instanceof PersistentIdentifierBag;
    former.put(collection, new Former(type, ordered, elements));
    if (!type.isEntityType()) {
      load(collection); // A change to an embedded element would not load it.
    }
  }

  void loadAll() {
    List.copyOf(former.keySet()).forEach(this::load);
  }

  private void load(PersistentCollection<?> collection) {
    Hibernate.initialize(collection);
    afterLoad(collection);
  }

  void afterLoad(PersistentCollection<?> collection) {
    Former before = former.remove(collection);
    if (before != null) {
      PropertyAccessor fields = PropertyAccessorFactory.forDirectFieldAccess(collection);
      before.elements.forEach(
          (field, elements) -> {
            Object loaded = fields.getPropertyValue(field);
            if (loaded != null && !field.equals("identifiers")) { // A bag's ids go by position.
              CollectionMerge.update(elements, loaded, before.type, before.ordered)
                  .forEach(element -> gone.accept(before.type, element));
              fields.setPropertyValue(field, elements);
            }
          });
    }
  }

  /** Once the session ends nothing can load them, so they show again what they had. */
  void restoreAll() {
    former.forEach(
        (collection, before) -> {
          if (!collection.wasInitialized()) {
            PropertyAccessor fields = PropertyAccessorFactory.forDirectFieldAccess(collection);
            fields.setPropertyValues(before.elements);
            fields.setPropertyValue("initialized", true);
          }
        });
    former.clear();
  }
}
