package dev.baton.engine.state;

import dev.baton.engine.store.StoreShard;
import dev.baton.engine.store.WaiterReport;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the store about the queues that more than one caller has stood in. */
final class WaiterReporter {
  private static final int MAX_REPORTS = 500;

  private Set<Hold.Queue> queues = new LinkedHashSet<>();
  private Hold.@Nullable Queue prioritized;
  private boolean outdated;

  void add(Hold.Queue queue) {
    outdated = true;
    queues.add(queue);
  }

  /** An operator wants to know about this one, so it goes first in a report that is cut short. */
  void prioritize(Hold.Queue queue) {
    add(queue);
    prioritized = queue;
  }

  void remove(Hold.Queue queue) {
    if (!queues.isEmpty()) {
      outdated |= queues.remove(queue);
      prioritized = prioritized == queue ? null : prioritized;
    }
  }

  void clear() {
    queues = new LinkedHashSet<>();
    prioritized = null;
    outdated = true;
  }

  void reportIfOutdated(StoreShard store, long now) {
    if (outdated) {
      List<Hold.Queue> shown =
          Stream.concat(Stream.ofNullable(prioritized), queues.stream())
              .limit(MAX_REPORTS)
              .toList();
      store.report(shown.stream().map(queue -> describe(queue, now)).toList(), now);
      outdated = shown.size() == MAX_REPORTS || shown.stream().anyMatch(queue -> queue.size() > 0);
      queues = queues.isEmpty() ? new LinkedHashSet<>() : queues; // A set never shrinks.
    }
  }

  private static WaiterReport describe(Hold.Queue queue, long now) {
    Hold holder = queue.holder;
    return holder == null
        ? new WaiterReport(queue.spec.name(), queue.size() - 1, 0, 0)
        : new WaiterReport(
            queue.spec.name(), queue.size(), holder.token, (now - holder.sinceNanos) / 1000);
  }
}
