package dev.baton.spring.advice;

import dev.baton.spring.RateLimited;
import dev.baton.spring.RunOnce;
import dev.baton.spring.WithLock;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/** Applies Baton's annotations to a method: its limit first, then its schedule, then its lock. */
public final class Advisor extends StaticMethodMatcherPointcut implements PointcutAdvisor, Ordered {
  static final List<Class<? extends Annotation>> ANNOTATIONS =
      List.of(RateLimited.class, RunOnce.class, WithLock.class);

  /** Inside method security, and outside transactions. */
  private static final int ORDER = 1000;

  /** What one annotation does around the rest of a call. */
  interface Step {
    @Nullable Object around(@Nullable Object[] arguments, Rest rest) throws Exception;
  }

  /** The further steps, and then the method. It can run again, as a publisher does. */
  interface Rest {
    @Nullable Object run() throws Exception;
  }

  private final Supplier<AdviceContext> context;
  private final Map<MethodClassKey, List<Step>> steps = new ConcurrentHashMap<>();

  public Advisor(Supplier<AdviceContext> context) {
    this.context = context;
  }

  static boolean isAnnotated(Method method) {
    return ANNOTATIONS.stream().anyMatch(type -> AnnotatedElementUtils.hasAnnotation(method, type));
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return AnnotationUtils.isCandidateClass(targetClass, ANNOTATIONS)
        && isAnnotated(AopUtils.getMostSpecificMethod(method, targetClass));
  }

  /** Throws {@link IllegalArgumentException} if an annotation has a mistake. */
  List<Step> stepsOf(Method method, Class<?> type) {
    AdviceContext app = context.get();
    String defaultName = ClassUtils.getQualifiedMethodName(method, type);
    List<Step> steps = new ArrayList<>();
    RateLimited limited = AnnotatedElementUtils.findMergedAnnotation(method, RateLimited.class);
    if (limited != null) {
      steps.add(new Limiting(limited, method, defaultName, app));
    }
    RunOnce once = AnnotatedElementUtils.findMergedAnnotation(method, RunOnce.class);
    if (once != null) {
      steps.add(new RunningOnce(once, method, defaultName, app));
    }
    WithLock locked = AnnotatedElementUtils.findMergedAnnotation(method, WithLock.class);
    if (locked != null) {
      steps.add(new Locking(locked, method, app));
    }
    return steps;
  }

  private @Nullable Object intercept(MethodInvocation call) throws Exception {
    Object target = call.getThis();
    Class<?> type =
        target == null
            ? call.getMethod().getDeclaringClass()
            : ClassUtils.getUserClass(AopUtils.getTargetClass(target));
    List<Step> found =
        steps.computeIfAbsent(
            new MethodClassKey(call.getMethod(), type),
            key -> stepsOf(AopUtils.getMostSpecificMethod(call.getMethod(), type), type));
    return run(found, 0, (ProxyMethodInvocation) call);
  }

  private static @Nullable Object run(List<Step> steps, int from, ProxyMethodInvocation call)
      throws Exception {
    if (from < steps.size()) {
      return steps.get(from).around(call.getArguments(), () -> run(steps, from + 1, call));
    }
    try {
      return call.invocableClone().proceed();
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable neither) {
      throw new UndeclaredThrowableException(neither);
    }
  }

  @Override
  public Advice getAdvice() {
    return (MethodInterceptor) this::intercept;
  }

  @Override
  public Pointcut getPointcut() {
    return this;
  }

  @Override
  public int getOrder() {
    return ORDER;
  }
}
