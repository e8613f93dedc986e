package dev.baton.chaos;

import static java.util.stream.Collectors.groupingBy;

import dev.baton.chaos.Vitals.Gauge;
import java.util.ArrayList;
import java.util.List;

/**
 * One gauge of one process: its medians in the second quarter of a run, once warm, and the last.
 */
record Level(Gauge gauge, String process, long early, long late) {
  static List<Level> of(History history) {
    List<Level> levels = new ArrayList<>();
    history
        .bySubject(Vitals.SAMPLES)
        .forEach(
            (gauge, all) ->
                all.stream()
                    .collect(groupingBy(Event::worker))
                    .forEach(
                        (process, own) ->
                            levels.add(
                                new Level(
                                    Gauge.valueOf(gauge),
                                    process,
                                    median(own, 1),
                                    median(own, 3)))));
    return levels;
  }

  /** The invariant that nothing rises by more than a twentieth, and its noise. */
  static List<String> growth(History history) {
    return of(history).stream()
        .filter(level -> level.rise() > level.early / 20 + level.gauge.noise)
        .map(level -> "growth: " + level)
        .toList();
  }

  long rise() {
    return late - early;
  }

  private static long median(List<Event> samples, int quarter) {
    int from = samples.size() * quarter / 4;
    int count = Math.max(1, samples.size() / 4);
    return samples.stream()
        .skip(from)
        .limit(count)
        .map(Event::value)
        .sorted()
        .toList()
        .get(count / 2);
  }
}
