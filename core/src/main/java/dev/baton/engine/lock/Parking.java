package dev.baton.engine.lock;

import java.util.concurrent.locks.LockSupport;

/** Waking a blocked caller. */
final class Parking {
  private Parking() {}

  /** A caller that carries its own batch is the one who reads the news, and is awake. */
  static void unparkOther(Thread thread) {
    if (thread != Thread.currentThread()) {
      LockSupport.unpark(thread);
    }
  }
}
