package dev.baton.spring.advice;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;

/** The parameters of a method, by the names that its annotation's author saw, and by its own. */
final class Parameters {
  private final GuardedMethod guarded;
  private final Map<String, Integer> indexByName = new LinkedHashMap<>();
  private boolean hasNames;

  Parameters(GuardedMethod guarded, MergedAnnotation<?> annotation) {
    this.guarded = guarded;
    if (annotation.getSource() instanceof Method annotated) {
      addNamesOf(annotated);
    }
    addNamesOf(guarded.method());
  }

  private void addNamesOf(Method method) {
    String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
    hasNames |= names != null;
    for (int i = 0; names != null && i < names.length; i++) {
      indexByName.putIfAbsent(names[i], i);
    }
  }

  boolean hasNames() {
    return hasNames;
  }

  Set<String> names() {
    return indexByName.keySet();
  }

  /** -1 if there is none. */
  int indexOf(String name) {
    return indexByName.getOrDefault(name, -1);
  }

  /** With the type arguments that the bean's class gives. */
  ResolvableType typeOf(String name) {
    return ResolvableType.forMethodParameter(guarded.method(), indexOf(name), guarded.type());
  }

  String methodName() {
    return guarded.name();
  }
}
