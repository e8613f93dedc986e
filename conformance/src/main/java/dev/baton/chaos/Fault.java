package dev.baton.chaos;

import java.util.List;
import java.util.Random;

/** One kind of harm, under the name by which the report counts it. */
record Fault(String kind, Harm harm, boolean wipes) {
  Fault(String kind, Harm harm) {
    this(kind, harm, false);
  }

  /** Marks a fault that empties a Redis or a worker, and would so hide a leak. */
  Fault wiping() {
    return new Fault(kind, harm, true);
  }

  interface Harm {
    /** Does the harm. Every choice comes from {@code random}. */
    Repair inflict(Random random) throws InterruptedException;
  }

  interface Repair {
    /** Ends the harm, and returns as soon as Redis is usable. */
    void run() throws InterruptedException;
  }

  static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
