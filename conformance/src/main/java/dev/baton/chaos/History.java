package dev.baton.chaos;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that happened in one trial. */
record History(List<Event> events, List<Calm> calms) {
  /**
   * A time without faults.
   *
   * @param after the faults that had just ended, for messages
   * @param kinds theirs
   * @param fromNanos when Redis was usable again
   * @param awaited the subjects and workers that must each make progress
   */
  record Calm(String after, List<String> kinds, long fromNanos, Set<String> awaited) {}

  /** The events of one kind, by subject, in the order in which they began. */
  Map<String, List<Event>> bySubject(String kind) {
    return events.stream()
        .filter(event -> event.kind().equals(kind))
        .sorted(comparingLong(Event::fromNanos))
        .collect(groupingBy(Event::subject));
  }
}
