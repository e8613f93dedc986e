package dev.baton.chaos;

import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * What a caller does with a lock: it adds one to the name's register, and records the hold.
 *
 * <p>Both ends of a hold are times read after the grant and before a check that came out true. A
 * lost hold never comes back, so it was trusted at both, and a pause can only make it look shorter.
 */
final class Holder {
  static final String HOLDS = "holds";
  static final String WRITES = "fenced writes";
  private static final long CHECK_EVERY_MILLIS = 10;

  private final String name;
  private final Journal journal;
  private final Register register;

  Holder(Worker worker, String name) {
    this.name = name;
    this.journal = worker.journal();
    this.register = new Register(worker.directory(), name);
  }

  void hold(long token, BooleanSupplier isHeld, long millis) throws InterruptedException {
    long fromNanos = System.nanoTime();
    if (!isHeld.getAsBoolean()) {
      note("lost leases", token);
      return;
    }
    int entry = journal.add(HOLDS, name, fromNanos, token);
    OptionalLong before = register.read(token);
    if (!keep(entry, isHeld, fromNanos + TimeUnit.MILLISECONDS.toNanos(millis))) {
      note("lost leases", token);
    }
    // It writes even after a loss, as a careless holder would, so that the fence has work to do.
    if (before.isPresent() && register.write(token, before.getAsLong() + 1)) {
      note(WRITES, before.getAsLong() + 1);
    } else {
      note("stale writes refused", token);
    }
  }

  /** Records a hold that others may share. */
  void share(int weight, BooleanSupplier isHeld, long millis) throws InterruptedException {
    long fromNanos = System.nanoTime();
    if (isHeld.getAsBoolean()) {
      int entry = journal.add(SharedLockWorkload.HOLDS, name, fromNanos, weight);
      keep(entry, isHeld, fromNanos + TimeUnit.MILLISECONDS.toNanos(millis));
    }
  }

  private boolean keep(int entry, BooleanSupplier isHeld, long untilNanos)
      throws InterruptedException {
    for (long nanos = System.nanoTime(); isHeld.getAsBoolean(); nanos = System.nanoTime()) {
      journal.extend(entry, nanos);
      if (nanos >= untilNanos) {
        return true;
      }
      Thread.sleep(CHECK_EVERY_MILLIS);
    }
    return false;
  }

  private void note(String kind, long value) {
    journal.add(kind, name, System.nanoTime(), value);
  }
}
