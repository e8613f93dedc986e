package dev.baton.chaos;

import static java.util.Objects.requireNonNull;

import dev.baton.testkit.ChildJvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The worker JVMs of a trial. A killed one is replaced in its seat, on the other adapter. */
final class Crew implements AutoCloseable {
  private record Member(String name, boolean onJedis, ChildJvm jvm) {}

  private final Plan plan;
  private final Deployment deployment;
  private final Path directory;
  private final Map<Integer, Member> seats = new TreeMap<>();
  private final Map<String, Journal> journals = new LinkedHashMap<>();

  Crew(Plan plan, Deployment deployment, Path directory) {
    this.plan = plan;
    this.deployment = deployment;
    this.directory = directory;
  }

  void start() {
    for (int seat = 0; seat < Plan.WORKERS; seat++) {
      hire(seat, seat % 2 == 0);
    }
  }

  List<Fault> faults() {
    List<Fault> faults = new ArrayList<>(PartitionFaults.on(deployment));
    faults.add(new Fault("worker killed", this::kill).wiping());
    faults.add(new Fault("worker paused", this::pause));
    faults.add(
        new Fault("worker's heap full", random -> HeapFiller.inflict(pick(random), random))
            .wiping());
    return faults;
  }

  List<String> names() {
    return seats.values().stream().map(Member::name).toList();
  }

  /** The events since the last call. A hold among them may still grow. */
  List<Event> news() {
    return journals.values().stream().flatMap(journal -> journal.readOn().stream()).toList();
  }

  /** Every event so far, of the dead too. */
  List<Event> events() {
    return journals.keySet().stream()
        .flatMap(name -> new Journal(directory, name).readOn().stream())
        .toList();
  }

  /** A journal for a witness that is no worker. */
  Journal journalOf(String name) {
    return journals.computeIfAbsent(name, unused -> new Journal(directory, name));
  }

  /** The name and standard error of each worker that has ended by itself. */
  List<String> crashes() {
    return seats.values().stream()
        .filter(member -> !member.jvm().isAlive())
        .map(member -> member.name() + "\n" + member.jvm().errors())
        .toList();
  }

  @Override
  public void close() {
    seats.values().forEach(member -> member.jvm().close());
  }

  private Fault.Repair kill(Random random) {
    if (!crashes().isEmpty()) {
      // A replacement would hide the crash.
      return () -> {};
    }
    int seat = random.nextInt(Plan.WORKERS);
    Member victim = requireNonNull(seats.get(seat));
    victim.jvm().close();
    // At once, so that the newcomer meets whatever else is going wrong.
    hire(seat, !victim.onJedis());
    return () -> {};
  }

  private Fault.Repair pause(Random random) {
    ChildJvm victim = pick(random);
    if (!victim.isAlive()) {
      return () -> {};
    }
    victim.freeze();
    return victim::thaw;
  }

  private ChildJvm pick(Random random) {
    return Fault.pick(List.copyOf(seats.values()), random).jvm();
  }

  private void hire(int seat, boolean onJedis) {
    String name = (onJedis ? "jedis-" : "lettuce-") + (journals.size() + 1);
    journals.put(name, new Journal(directory, name));
    seats.put(
        seat,
        new Member(name, onJedis, Worker.launch(plan, directory, name, deployment, seat, onJedis)));
  }
}
