package dev.baton.chaos;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import dev.baton.chaos.Vitals.Gauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The verdicts as a Markdown table, with a column for each topology. */
final class Report {
  private final Map<Topology, Verdict> verdicts;
  private final StringBuilder table = new StringBuilder();

  private Report(Map<Topology, Verdict> verdicts) {
    this.verdicts = verdicts;
  }

  static String of(Map<Topology, Verdict> verdicts) {
    return new Report(verdicts).render();
  }

  private String render() {
    row("", verdicts.keySet().stream().map(Topology::toString), "all");
    table.append("|---|").append("--:|".repeat(verdicts.size() + 1)).append('\n');
    byKind(Verdict::faults);
    counts("**faults**", verdict -> verdict.faults().values().stream().mapToLong(n -> n).sum());
    byKind(Verdict::events);
    List<Duration> pauses = verdicts.values().stream().map(Verdict::longestPause).toList();
    row(
        "longest pause once Redis was usable",
        pauses.stream().map(Report::seconds),
        seconds(Collections.max(pauses)));
    Stream.of(Gauge.values()).forEach(this::steepest);
    counts("**violations**", verdict -> verdict.violations().size());
    pausesByKind();
    return table.toString();
  }

  private void pausesByKind() {
    Map<String, List<Duration>> all = new TreeMap<>();
    verdicts
        .values()
        .forEach(
            verdict ->
                verdict
                    .pausesByKind()
                    .forEach(
                        (kind, pauses) ->
                            all.computeIfAbsent(kind, first -> new ArrayList<>()).addAll(pauses)));
    table.append(
        "\n| fault, when it came alone | times | median pause | longest |\n|---|--:|--:|--:|\n");
    all.forEach(
        (kind, pauses) -> {
          Collections.sort(pauses);
          row(
              kind,
              Stream.of(number(pauses.size()), seconds(pauses.get(pauses.size() / 2))),
              seconds(Collections.max(pauses)));
        });
  }

  /** Shows the process in which a gauge rose most, if it was sampled. */
  private void steepest(Gauge gauge) {
    List<String> cells =
        verdicts.values().stream()
            .flatMap(
                verdict ->
                    verdict.levels().stream()
                        .filter(level -> level.gauge() == gauge)
                        .max(comparingLong(Level::rise))
                        .stream())
            .map(level -> number(level.early()) + " to " + number(level.late()))
            .toList();
    if (cells.size() == verdicts.size()) {
      row(gauge.label, cells.stream(), "");
    }
  }

  private void byKind(Function<Verdict, Map<String, Long>> tally) {
    verdicts.values().stream()
        .flatMap(verdict -> tally.apply(verdict).keySet().stream())
        .distinct()
        .sorted()
        .forEach(kind -> counts(kind, verdict -> tally.apply(verdict).getOrDefault(kind, 0L)));
  }

  private void counts(String label, ToLongFunction<Verdict> count) {
    long[] counts = verdicts.values().stream().mapToLong(count).toArray();
    row(label, Arrays.stream(counts).mapToObj(Report::number), number(Arrays.stream(counts).sum()));
  }

  private void row(String label, Stream<String> cells, String all) {
    table.append("| %s | %s | %s |\n".formatted(label, cells.collect(joining(" | ")), all));
  }

  private static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  private static String seconds(Duration duration) {
    return String.format(Locale.ROOT, "%.2f s", duration.toMillis() / 1000.0);
  }
}
