package dev.baton.engine.lock;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The waits of all processes that hold one lock and want another, and the deadlocks among them. */
final class WaitGraph {
  /**
   * One wait, as its process reports it.
   *
   * @param round how many reports its process has made
   * @param rank the higher gives way first
   * @param held its weight in each lock that some wait wants
   */
  record Wait(
      String id,
      long round,
      long rank,
      String description,
      String wanted,
      int capacity,
      int weight,
      Map<String, Long> held) {
    void write(DataOutputStream out) throws IOException {
      out.writeUTF(id);
      out.writeLong(round);
      out.writeLong(rank);
      out.writeUTF(description);
      out.writeUTF(wanted);
      out.writeInt(capacity);
      out.writeInt(weight);
      out.writeInt(held.size());
      for (Map.Entry<String, Long> lock : held.entrySet()) {
        out.writeUTF(lock.getKey());
        out.writeLong(lock.getValue());
      }
    }

    static Wait read(DataInputStream in) throws IOException {
      Wait wait =
          new Wait(
              in.readUTF(),
              in.readLong(),
              in.readLong(),
              in.readUTF(),
              in.readUTF(),
              in.readInt(),
              in.readInt(),
              new HashMap<>());
      for (int left = in.readInt(); left > 0; left--) {
        wait.held.put(in.readUTF(), in.readLong());
      }
      return wait;
    }
  }

  /** By lock, the waits that hold it and can never end. */
  private final Map<String, List<Wait>> holders = new HashMap<>();

  private final Set<Wait> stuck = Collections.newSetFromMap(new IdentityHashMap<>());

  /**
   * Takes away each wait that would fit if all but the others let go, until none is left to take.
   */
  WaitGraph(Collection<Wait> waits) {
    waits.stream().filter(wait -> !wait.held.isEmpty()).forEach(stuck::add);
    do {
      holders.clear();
      for (Wait wait : stuck) {
        wait.held
            .keySet()
            .forEach(lock -> holders.computeIfAbsent(lock, any -> new ArrayList<>()).add(wait));
      }
    } while (stuck.removeIf(this::fits));
  }

  private boolean fits(Wait wait) {
    long taken =
        blockers(wait).stream().mapToLong(other -> other.held.getOrDefault(wait.wanted, 0L)).sum();
    return taken == 0 || taken + wait.weight <= wait.capacity;
  }

  private List<Wait> blockers(Wait wait) {
    return holders.getOrDefault(wait.wanted, List.of());
  }

  /** The deadlock in which this wait is the one to give way, starting with it. Empty if none. */
  List<Wait> deadlockEndedBy(Wait wait) {
    List<Wait> members =
        stuck.contains(wait)
            ? awaitedBy(wait).stream().filter(other -> awaitedBy(other).contains(wait)).toList()
            : List.of();
    Comparator<Wait> order = Comparator.comparingLong(Wait::rank).thenComparing(Wait::id);
    if (members.stream().max(order).filter(wait::equals).isEmpty()) {
      return List.of();
    }
    return Stream.concat(Stream.of(wait), members.stream()).distinct().toList();
  }

  /** Those whom it waits for, directly or not, nearest first. */
  private Set<Wait> awaitedBy(Wait wait) {
    Set<Wait> found = new LinkedHashSet<>();
    for (Deque<Wait> next = new ArrayDeque<>(List.of(wait)); !next.isEmpty(); ) {
      blockers(next.remove()).stream().filter(found::add).forEach(next::add);
    }
    return found;
  }
}
