package dev.baton.spring.boot;

import dev.baton.spring.WithLock;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;

/** Turns names, of which there may be millions, into a bounded number of tags. */
final class NameTags {
  private static final int MOST_PLAIN_NAMES = 100;

  private final List<Shape> shapes;
  private final Set<String> plain = ConcurrentHashMap.newKeySet();

  /** A template, and the text around its expressions. */
  private record Shape(String template, List<String> literals) {
    static Shape of(String template) {
      return new Shape(template, List.of(template.split("\\{(?:[^{}]|\\{[^{}]*})*}", -1)));
    }

    int vagueness() {
      return -String.join("", literals).length();
    }

    boolean fits(String name) {
      int last = literals.size() - 1;
      if (last == 0) {
        return name.equals(template);
      }
      if (!name.startsWith(literals.get(0))) {
        return false;
      }
      int at = literals.get(0).length();
      for (int i = 1; i < last; i++) {
        at = name.indexOf(literals.get(i), at);
        if (at < 0) {
          return false;
        }
        at += literals.get(i).length();
      }
      return name.length() - at >= literals.get(last).length() && name.endsWith(literals.get(last));
    }
  }

  NameTags(Set<String> templates) {
    shapes =
        templates.stream()
            .sorted()
            .map(Shape::of)
            .sorted(Comparator.comparingInt(Shape::vagueness))
            .toList();
  }

  /** The templates of every {@link WithLock} in the application. */
  static Set<String> templatesIn(ConfigurableListableBeanFactory beans) {
    Set<String> templates = new HashSet<>();
    for (String bean : beans.getBeanDefinitionNames()) {
      Class<?> type =
          beans.getBeanDefinition(bean).isAbstract()
              ? null
              : AutoProxyUtils.determineTargetClass(beans, bean);
      if (type != null
          && !type.getName().startsWith("org.springframework.")
          && AnnotationUtils.isCandidateClass(type, WithLock.class)) {
        ReflectionUtils.doWithMethods(
            type,
            method -> {
              WithLock lock = AnnotatedElementUtils.findMergedAnnotation(method, WithLock.class);
              if (lock != null) {
                Stream.of(lock.value()).map(beans::resolveEmbeddedValue).forEach(templates::add);
              }
            },
            ReflectionUtils.USER_DECLARED_METHODS);
      }
    }
    return templates;
  }

  String of(String name) {
    for (Shape shape : shapes) {
      if (shape.fits(name)) {
        return shape.template;
      }
    }
    return plain.contains(name) || (plain.size() < MOST_PLAIN_NAMES && admit(name))
        ? name
        : "other";
  }

  private synchronized boolean admit(String name) {
    if (plain.size() < MOST_PLAIN_NAMES) {
      plain.add(name);
    }
    return plain.contains(name);
  }
}
