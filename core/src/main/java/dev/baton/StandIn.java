package dev.baton;

import dev.baton.lock.DistributedLock;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A lock, generator or limiter from before Redis was there. Its first call makes the real one. */
final class StandIn implements InvocationHandler {
  interface Maker {
    @Nullable Object make(Engine engine) throws Throwable;
  }

  private final Start start;
  private final Maker maker;
  private volatile @Nullable Object real;

  private StandIn(Start start, Maker maker) {
    this.start = start;
    this.maker = maker;
  }

  static <T> T of(Class<T> type, Start start, Maker maker) {
    return type.cast(
        Proxy.newProxyInstance(
            Baton.class.getClassLoader(), new Class<?>[] {type}, new StandIn(start, maker)));
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Class<?> result = method.getReturnType();
    if (method.getDeclaringClass() == Object.class) {
      return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(this);
    } else if (start.now() != null) {
      return forward(start.await(), method, arguments);
    } else if (result == CompletableFuture.class) {
      start.ensureNotClosed();
      return CompletableFuture.failedFuture(start.notYet());
    } else if (result == Lock.class || result == DistributedLock.class) {
      return of(result, start, engine -> forward(engine, method, arguments));
    } else if (result == Condition.class) {
      throw new UnsupportedOperationException("a distributed lock has no conditions");
    } else if (method.getName().equals("unlock") && real == null) {
      throw new IllegalMonitorStateException("this thread does not hold the lock");
    }
    return forward(start.await(), method, arguments);
  }

  private @Nullable Object forward(Engine engine, Method method, Object[] arguments)
      throws Throwable {
    Object target = real == null ? maker.make(engine) : real;
    real = target;
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
