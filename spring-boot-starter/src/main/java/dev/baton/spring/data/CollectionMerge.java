package dev.baton.spring.data;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Moves what a collection has just loaded into the Java collection that it had before. The caller
 * may be iterating over that, or have one of its elements, so what is still the same stays as it
 * is.
 */
final class CollectionMerge {
  /** An element, which is equal to another as Hibernate sees it. */
  private record Value(Type type, @Nullable Object element) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Value that
          && (element == that.element
              || (!type.isEntityType() && type.isSame(element, that.element)));
    }

    @Override
    public int hashCode() {
      return element == null
          ? 0
          : type.isEntityType() ? System.identityHashCode(element) : type.getHashCode(element);
    }
  }

  private CollectionMerge() {}

  /**
   * Returns the elements that it has removed. {@code ordered} is whether the database gives a list
   * its order.
   */
  @SuppressWarnings("unchecked")
  static Set<Object> update(Object former, Object loaded, Type type, boolean ordered) {
    Collection<?> elements =
        former instanceof Map<?, ?> map ? map.values() : (Collection<?>) former;
    Set<Object> removed = Collections.newSetFromMap(new IdentityHashMap<>());
    elements.stream().filter(Objects::nonNull).forEach(removed::add);
    if (former instanceof Map<?, ?>) {
      updateMap((Map<Object, Object>) former, (Map<Object, Object>) loaded, type);
    } else {
      updateCollection((Collection<Object>) former, (Collection<Object>) loaded, type, ordered);
    }
    elements.forEach(removed::remove);
    return removed;
  }

  private static void updateMap(Map<Object, Object> former, Map<Object, Object> loaded, Type type) {
    former.keySet().retainAll(loaded.keySet());
    loaded.forEach(
        (key, value) -> {
          if (!new Value(type, value).equals(new Value(type, former.get(key)))) {
            former.put(key, value);
          }
        });
  }

  private static void updateCollection(
      Collection<Object> former, Collection<Object> loaded, Type type, boolean ordered) {
    Map<Value, List<Object>> known = new HashMap<>();
    former.forEach(
        element ->
            known.computeIfAbsent(new Value(type, element), any -> new ArrayList<>()).add(element));
    boolean same = former.size() == loaded.size();
    List<Object> merged = new ArrayList<>();
    for (Object element : loaded) {
      List<Object> equal = known.getOrDefault(new Value(type, element), List.of());
      same &= !equal.isEmpty();
      merged.add(equal.isEmpty() ? element : equal.remove(0));
    }
    if (!same) {
      former.clear(); // An iterator over it now throws.
      former.addAll(merged);
    } else if (ordered && former instanceof List<Object> list) {
      Collections.copy(list, merged);
    }
  }
}
