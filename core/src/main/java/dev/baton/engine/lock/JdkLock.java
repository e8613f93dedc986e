package dev.baton.engine.lock;

import dev.baton.engine.Inputs;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A distributed lock behind the JDK's interface: bound to the thread, and reentrant. */
final class JdkLock implements Lock {
  private final Locks locks;
  private final TableLock lock;

  JdkLock(Locks locks, TableLock lock) {
    this.locks = locks;
    this.lock = lock;
  }

  @Override
  public void lock() {
    if (!reenter()) {
      enter(lock.awaitUninterruptibly(Inputs.FOREVER).lease());
    }
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    lock.throwIfInterrupted();
    if (!reenter()) {
      enter(lock.acquire(Inputs.FOREVER));
    }
  }

  @Override
  public boolean tryLock() {
    return reenter() || enter(lock.tryAcquire().orElse(null));
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    Duration wait = Duration.ofNanos(Math.max(0, unit.toNanos(time)));
    lock.throwIfInterrupted();
    return reenter() || enter(lock.tryAcquire(wait).orElse(null));
  }

  @Override
  public void unlock() {
    Lease last = locks.holdsOfThisThread().exit(lock.demand);
    if (last != null) {
      last.close();
    }
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("a distributed lock has no conditions");
  }

  private boolean reenter() {
    return locks.holdsOfThisThread().reenter(lock.demand) != null;
  }

  private boolean enter(@Nullable Lease lease) {
    if (lease != null) {
      locks.holdsOfThisThread().enter(lock.demand, lease);
    }
    return lease != null;
  }

  @Override
  public String toString() {
    return lock.toString();
  }
}
