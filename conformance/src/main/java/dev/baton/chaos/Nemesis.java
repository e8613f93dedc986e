package dev.baton.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Deals faults from a shuffled deck, so that every kind comes up before any comes again. */
final class Nemesis {
  private final Random random;
  private final List<Fault> ofRedis;
  private final List<Fault> ofWorkers;
  private final List<Fault> deck = new ArrayList<>();

  Nemesis(long seed, List<Fault> ofRedis, List<Fault> ofWorkers) {
    this.random = new Random(seed);
    this.ofRedis = ofRedis;
    this.ofWorkers = ofWorkers;
  }

  boolean hasFaults() {
    return !ofRedis.isEmpty() || !ofWorkers.isEmpty();
  }

  /**
   * Inflicts one fault or two at once, for up to two leases, and repairs them. Returns their kinds.
   */
  List<String> strike() throws InterruptedException {
    List<Fault> faults = deal();
    List<Fault.Repair> repairs = new ArrayList<>();
    for (Fault fault : faults) {
      repairs.add(fault.harm().inflict(new Random(random.nextLong())));
    }
    Thread.sleep(random.nextLong(2 * Plan.LEASE.toMillis()));
    for (Fault.Repair repair : repairs) {
      repair.run();
    }
    return faults.stream().map(Fault::kind).toList();
  }

  private List<Fault> deal() {
    if (deck.isEmpty()) {
      deck.addAll(ofRedis);
      deck.addAll(ofWorkers);
      Collections.shuffle(deck, random);
    }
    Fault fault = deck.remove(0);
    boolean alone = ofWorkers.isEmpty() || ofWorkers.contains(fault) || random.nextBoolean();
    return alone ? List.of(fault) : List.of(Fault.pick(ofWorkers, random), fault);
  }
}
