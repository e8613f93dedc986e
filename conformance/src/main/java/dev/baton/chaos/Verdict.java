package dev.baton.chaos;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What a trial came to. Faults and events are counted by kind. */
record Verdict(
    Map<String, Long> faults,
    Map<String, Long> events,
    Duration longestPause,
    Map<String, List<Duration>> pausesByKind,
    List<Level> levels,
    List<String> violations) {}
