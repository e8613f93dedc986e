package dev.baton.engine.runtime;

import org.jspecify.annotations.Nullable;

/** One of Baton's daemon threads. Its owner is the pool that it works for, if any. */
public final class BatonThread extends Thread {
  private final @Nullable Object owner;

  public BatonThread(String role, Runnable task) {
    this(role, task, null);
  }

  BatonThread(String role, Runnable task, @Nullable Object owner) {
    super(null, task, "baton-" + role, 0, false);
    this.owner = owner;
    setDaemon(true);
  }

  static boolean worksFor(Object owner) {
    return currentThread() instanceof BatonThread thread && owner.equals(thread.owner);
  }
}
