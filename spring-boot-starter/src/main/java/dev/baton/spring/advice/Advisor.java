package dev.baton.spring.advice;

import dev.baton.spring.RateLimited;
import dev.baton.spring.RunOnce;
import dev.baton.spring.WithLock;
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
import org.springframework.core.annotation.AnnotationUtils;

/** Applies Baton's annotations to a method: its limit first, then its schedule, then its lock. */
public final class Advisor extends StaticMethodMatcherPointcut implements PointcutAdvisor, Ordered {
  /** Inside method security, and outside transactions. */
  private static final int ORDER = 1000;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Remaining(
      List<Interceptor> interceptors,
      int next,
      ProxyMethodInvocation invocation,
      @Nullable Object[] arguments)
      implements Interceptor.Call {
    @Override
    public @Nullable Object target() {
      return invocation.getThis();
    }

    @Override
    public @Nullable Object proceed(@Nullable Object[] passed) throws Exception {
      if (next < interceptors.size()) {
        return interceptors
            .get(next)
            .around(new Remaining(interceptors, next + 1, invocation, passed));
      }
      try {
        return invocation.invocableClone(passed.clone()).proceed();
      } catch (Exception | Error e) {
        throw e;
      } catch (Throwable neither) {
        throw new UndeclaredThrowableException(neither);
      }
    }
  }

  private final Supplier<AdviceContext> context;
  private final Map<MethodClassKey, List<Interceptor>> interceptors = new ConcurrentHashMap<>();

  public Advisor(Supplier<AdviceContext> context) {
    this.context = context;
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return AnnotationUtils.isCandidateClass(targetClass, GuardedMethod.ANNOTATIONS)
        && GuardedMethod.of(method, targetClass).isGuarded();
  }

  /** Throws {@link IllegalArgumentException} if an annotation has a mistake. */
  List<Interceptor> interceptorsOf(GuardedMethod method) {
    method.ensureOneOfEach();
    AdviceContext app = context.get();
    List<Interceptor> interceptors = new ArrayList<>();
    if (method.find(RateLimited.class).isPresent()) {
      interceptors.add(new Limiting(method, app));
    }
    if (method.find(RunOnce.class).isPresent()) {
      interceptors.add(new RunningOnce(method, app));
    }
    if (method.find(WithLock.class).isPresent()) {
      interceptors.add(new Locking(method, app));
    }
    return interceptors;
  }

  private @Nullable Object intercept(MethodInvocation call) throws Exception {
    Object target = call.getThis();
    Class<?> type =
        target == null ? call.getMethod().getDeclaringClass() : AopUtils.getTargetClass(target);
    List<Interceptor> found =
        interceptors.computeIfAbsent(
            new MethodClassKey(call.getMethod(), type),
            key -> interceptorsOf(GuardedMethod.of(call.getMethod(), type)));
    return new Remaining(found, 0, (ProxyMethodInvocation) call, call.getArguments())
        .proceed(call.getArguments());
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
