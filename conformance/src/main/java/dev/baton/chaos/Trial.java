package dev.baton.chaos;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One deployment with its workers, taken through rounds of a fault and the calm after it. */
final class Trial implements AutoCloseable {
  /** Far beyond the promised pause, so that a late success is measured and not just missed. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Plan plan;
  private final Deployment deployment;
  private final Progress progress;
  private final Path directory;
  private final Crew crew;
  private final Nemesis nemesis;
  private final List<String> faults = new ArrayList<>();
  private final List<String> crashes = new ArrayList<>();
  private final List<History.Calm> calms = new ArrayList<>();
  private final Map<String, Long> lastSuccessNanos = new HashMap<>();
  private long holds;
  private long ids;

  Trial(Plan plan, Deployment deployment) throws IOException {
    this.plan = plan;
    this.deployment = deployment;
    progress = plan.progress();
    directory = Files.createTempDirectory("baton-fault-run-");
    directory.toFile().deleteOnExit();
    crew = new Crew(plan, deployment, directory);
    nemesis =
        new Nemesis(
            plan.seed(),
            plan.allowed(deployment.faults()),
            plan.allowed(plan.harmWorkers() ? crew.faults() : List.of()));
  }

  /** Returns once every worker is at work. */
  void start() throws InterruptedException {
    crew.start();
    if (!awaitProgress(everyone(), System.nanoTime())) {
      throw new IllegalStateException(
          "with no fault yet, of "
              + everyone()
              + " only "
              + lastSuccessNanos.keySet()
              + " made progress; crashes: "
              + crew.crashes());
    }
  }

  /** Plays one round. False if the workers never got over it, so that there is no use in more. */
  boolean round() throws InterruptedException {
    List<String> kinds = nemesis.strike();
    long usableNanos = System.nanoTime();
    faults.addAll(kinds);
    String after = "fault " + faults.size() + " " + kinds;

    // The time that a JVM takes to start is not Baton's, so a newcomer only has to get there.
    Set<String> established = everyone();
    established.retainAll(lastSuccessNanos.keySet());
    boolean resumed = awaitProgress(everyone(), usableNanos);
    if (!crew.crashes().isEmpty()) {
      crew.crashes().forEach(crash -> crashes.add("crash after " + after + ": " + crash));
      // The pause means nothing, but the checker still has to know what happened to Redis.
      calms.add(new History.Calm(after, kinds, usableNanos, Set.of()));
      return false;
    }
    calms.add(new History.Calm(after, kinds, usableNanos, resumed ? established : everyone()));
    deployment.restore();
    if (plan.soaks()) {
      Vitals.sample(deployment.primaries(), crew.journalOf("redis"));
    }
    return resumed;
  }

  boolean hasFaults() {
    return nemesis.hasFaults();
  }

  int faults() {
    return faults.size();
  }

  long holds() {
    return holds;
  }

  long ids() {
    return ids;
  }

  /** Judges the history so far. */
  Verdict verdict() {
    History history = new History(crew.events(), calms);
    List<String> violations =
        Stream.concat(
                plan.workloads().stream().flatMap(workload -> workload.invariants().stream()),
                Stream.<Invariant>of(unused -> crashes, progress))
            .flatMap(invariant -> invariant.violations(history).stream())
            .toList();
    return new Verdict(
        count(faults.stream()),
        history.events().stream().collect(groupingBy(Event::kind, summingLong(Event::count))),
        progress.longestPause(history),
        progress.pausesByKind(history, LockWorkload.BRIEF),
        Level.of(history),
        violations);
  }

  @Override
  public void close() throws IOException {
    crew.close();
    for (Path file : files()) {
      Files.delete(file);
    }
    Files.delete(directory);
  }

  private List<Path> files() {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Set<String> everyone() {
    Set<String> parties = new TreeSet<>(crew.names());
    plan.workloads().forEach(workload -> parties.addAll(workload.subjects()));
    return parties;
  }

  private boolean awaitProgress(Set<String> parties, long sinceNanos) throws InterruptedException {
    while (System.nanoTime() - sinceNanos < PATIENCE.toNanos() && crew.crashes().isEmpty()) {
      crew.news().forEach(this::notice);
      // An interrupted run never reaches close().
      files().forEach(file -> file.toFile().deleteOnExit());
      if (parties.stream()
          .allMatch(party -> lastSuccessNanos.getOrDefault(party, Long.MIN_VALUE) >= sinceNanos)) {
        return true;
      }
      Thread.sleep(50);
    }
    return false;
  }

  private void notice(Event event) {
    progress
        .parties(event)
        .forEach(party -> lastSuccessNanos.merge(party, event.fromNanos(), Math::max));
    if (event.kind().equals(Holder.HOLDS)) {
      holds++;
    } else if (event.kind().equals(IdWorkload.IDS)) {
      ids += event.count();
    }
  }

  private static Map<String, Long> count(Stream<String> kinds) {
    return kinds.collect(groupingBy(kind -> kind, counting()));
  }
}
