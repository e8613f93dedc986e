package dev.baton.spring.advice;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Fails the start of an application whose annotations would not do what they say. */
public final class Checks implements BeanPostProcessor {
  private final Supplier<Advisor> advisor;
  private final Set<Class<?>> sound = ConcurrentHashMap.newKeySet();

  public Checks(Supplier<Advisor> advisor) {
    this.advisor = advisor;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    Class<?> type = ClassUtils.getUserClass(bean);
    if (!sound.contains(type) && AnnotationUtils.isCandidateClass(type, Advisor.ANNOTATIONS)) {
      Stream.of(
              ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
          .filter(Advisor::isAnnotated)
          .forEach(method -> check(method, type));
      sound.add(type);
    }
    return bean;
  }

  private void check(Method method, Class<?> type) {
    try {
      int unreachable =
          method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
      if (unreachable != 0) {
        throw new IllegalArgumentException(
            "a proxy cannot reach a " + Modifier.toString(unreachable) + " method; remove that");
      }
      advisor.get().stepsOf(method, type);
      List<String> callers = SelfCalls.callersOf(method, type);
      if (!callers.isEmpty()) {
        throw new IllegalArgumentException(
            callers.get(0)
                + " calls it through `this`, which bypasses the annotation;"
                + " move it to another bean, or call it through a @Lazy injected reference to this one");
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(
          "Baton cannot guard "
              + ClassUtils.getQualifiedMethodName(method, type)
              + ": "
              + e.getMessage(),
          e);
    }
  }
}
