package dev.baton.chaos;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;

/**
 * Once Redis is usable, every subject and every worker sees a new success within the limit.
 *
 * @param successes the kinds of event that count
 */
record Progress(Set<String> successes, Duration limit) implements Invariant {
  /** How long a subject or worker went without, from the start of a calm. Empty: for good. */
  private record Pause(History.Calm calm, String party, Optional<Duration> length) {}

  /** Whom an event shows to be making progress. */
  List<String> parties(Event event) {
    return successes.contains(event.kind()) ? List.of(event.subject(), event.worker()) : List.of();
  }

  @Override
  public List<String> violations(History history) {
    return pauses(history).stream()
        .filter(pause -> pause.length().map(length -> length.compareTo(limit) > 0).orElse(true))
        .map(
            pause ->
                "no progress: %s, after %s, %s"
                    .formatted(
                        pause.party(),
                        pause.calm().after(),
                        pause
                            .length()
                            .map(length -> "for " + length.toMillis() + " ms")
                            .orElse("ever again")))
        .toList();
  }

  Duration longestPause(History history) {
    return pauses(history).stream()
        .flatMap(pause -> pause.length().stream())
        .max(Comparator.naturalOrder())
        .orElse(Duration.ZERO);
  }

  /**
   * For each fault that came alone, how long it was until all of these parties had made progress.
   */
  Map<String, List<Duration>> pausesByKind(History history, List<String> parties) {
    Map<History.Calm, Duration> longest = new HashMap<>();
    for (Pause pause : pauses(history)) {
      if (pause.calm().kinds().size() == 1
          && parties.contains(pause.party())
          && pause.length().isPresent()) {
        longest.merge(
            pause.calm(), pause.length().get(), BinaryOperator.maxBy(Comparator.naturalOrder()));
      }
    }
    return longest.keySet().stream()
        .collect(groupingBy(calm -> calm.kinds().get(0), mapping(longest::get, toList())));
  }

  private List<Pause> pauses(History history) {
    Map<String, NavigableSet<Long>> times = new HashMap<>();
    for (Event event : history.events()) {
      for (String party : parties(event)) {
        times.computeIfAbsent(party, unused -> new TreeSet<>()).add(event.fromNanos());
      }
    }
    List<Pause> pauses = new ArrayList<>();
    for (History.Calm calm : history.calms()) {
      for (String party : calm.awaited()) {
        Optional<Duration> length =
            Optional.ofNullable(times.get(party))
                .map(all -> all.ceiling(calm.fromNanos()))
                .map(next -> Duration.ofNanos(next - calm.fromNanos()));
        pauses.add(new Pause(calm, party, length));
      }
    }
    return pauses;
  }
}
