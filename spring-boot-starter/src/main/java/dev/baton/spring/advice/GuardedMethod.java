package dev.baton.spring.advice;

import dev.baton.spring.RateLimited;
import dev.baton.spring.RunOnce;
import dev.baton.spring.WithLock;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A method of a bean, with the annotations that apply to it. */
public record GuardedMethod(Method method, Class<?> type) {
  static final List<Class<? extends Annotation>> ANNOTATIONS =
      List.of(RateLimited.class, RunOnce.class, WithLock.class);

  /** A client made from an interface has no class of its own, and so goes by that interface. */
  public static GuardedMethod of(Method called, Class<?> targetClass) {
    Class<?> type = ClassUtils.getUserClass(targetClass);
    boolean hasClass =
        !Proxy.isProxyClass(type) && called.getDeclaringClass().isAssignableFrom(type);
    return hasClass
        ? new GuardedMethod(AopUtils.getMostSpecificMethod(called, type), type)
        : new GuardedMethod(called, called.getDeclaringClass());
  }

  boolean isGuarded() {
    return ANNOTATIONS.stream().anyMatch(each -> find(each).isPresent());
  }

  /** The method's own, or else its class's, which applies to the public methods. */
  <A extends Annotation> MergedAnnotation<A> find(Class<A> annotation) {
    MergedAnnotation<A> own =
        MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(annotation);
    boolean inherits =
        Modifier.isPublic(method.getModifiers())
            && !Modifier.isStatic(method.getModifiers())
            && !ReflectionUtils.isObjectMethod(method);
    return own.isPresent() || !inherits
        ? own
        : MergedAnnotations.from(type, SearchStrategy.TYPE_HIERARCHY).get(annotation);
  }

  /** Whether all that guards it is its class's annotations. */
  boolean isGuardedOnlyByItsClass() {
    return isGuarded()
        && ANNOTATIONS.stream().noneMatch(each -> find(each).getSource() instanceof Method);
  }

  /** Only one of each kind would apply, so a second on the same method or class is a mistake. */
  void ensureOneOfEach() {
    for (Class<? extends Annotation> kind : ANNOTATIONS) {
      if (find(kind).getSource() instanceof AnnotatedElement element
          && MergedAnnotations.from(element).stream(kind).count() > 1) {
        throw new IllegalArgumentException(
            "it has @"
                + kind.getSimpleName()
                + " more than once, counting your own annotations; give all names, or all rates, to one");
      }
    }
  }

  /** Whether it does not join its caller's transaction. */
  boolean runsApart() {
    TransactionAttribute attribute =
        new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
    return attribute != null
        && (attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRES_NEW
            || attribute.getPropagationBehavior()
                == TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
  }

  public String name() {
    return ClassUtils.getQualifiedMethodName(method, type);
  }
}
