package dev.baton.spring.advice;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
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
    check(ClassUtils.getUserClass(bean));
    return bean;
  }

  /** What a FactoryBean makes, such as a client or a repository, comes only here. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    check(ClassUtils.getUserClass(bean));
    return bean;
  }

  private void check(Class<?> type) {
    if (sound.contains(type)
        || !AnnotationUtils.isCandidateClass(type, GuardedMethod.ANNOTATIONS)) {
      return;
    } else if (Proxy.isProxyClass(type)) {
      Stream.of(type.getInterfaces()).forEach(this::check);
    } else {
      Stream.of(
              ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
          .map(method -> new GuardedMethod(method, type))
          .filter(GuardedMethod::isGuarded)
          .forEach(this::check);
    }
    sound.add(type);
  }

  private void check(GuardedMethod guarded) {
    try {
      int unreachable =
          guarded.method().getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
      if (unreachable != 0) {
        throw new IllegalArgumentException(
            "a proxy cannot reach a " + Modifier.toString(unreachable) + " method; remove that");
      }
      boolean hasOneLock =
          advisor.get().interceptorsOf(guarded).stream()
              .allMatch(step -> !(step instanceof Locking locking) || locking.isConstant());
      for (String caller : SelfCalls.callersOf(guarded.method(), guarded.type())) {
        if (!(hasOneLock
            && guarded.isGuardedOnlyByItsClass()
            && isUnderItsClassesGuard(caller, guarded.type()))) {
          throw new IllegalArgumentException(
              caller
                  + " calls it through `this`, which bypasses the annotation;"
                  + " move it to another bean, or call it through a @Lazy injected reference to this one");
        }
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(
          "Baton cannot guard " + guarded.name() + ": " + e.getMessage(), e);
    }
  }

  /** Such a caller has already taken the very lock that it bypasses. */
  private static boolean isUnderItsClassesGuard(String caller, Class<?> type) {
    List<Method> named =
        Stream.of(type.getMethods())
            .filter(method -> caller.equals(method.getName() + "()"))
            .toList();
    return !named.isEmpty()
        && named.stream()
            .allMatch(method -> new GuardedMethod(method, type).isGuardedOnlyByItsClass());
  }
}
