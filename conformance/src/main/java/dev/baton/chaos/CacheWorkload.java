package dev.baton.chaos;

import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A cached version number, which every worker raises and evicts while others are loading it. */
final class CacheWorkload implements Workload {
  static final String EVICTS = "cache evicts";
  static final String READS = "cache reads";
  static final String LOADS = "cache loads";
  static final String KEY = "version";

  @Override
  public void start(Worker worker) throws InterruptedException {
    SharedFile database = new SharedFile(worker.directory().resolve("cached.version"));
    Journal journal = worker.journal();
    Cache<Long> cache =
        worker
            .baton()
            .cache("cache", Codec.text().map(String::valueOf, Long::valueOf), Duration.ofHours(1));
    worker.repeat(
        1,
        random -> {
          Thread.sleep(random.nextInt(60));
          long version = database.getAndAdd(0, 1) + 1;
          int entry = journal.add(EVICTS, KEY, System.nanoTime(), version);
          cache.evict(KEY);
          journal.extend(entry, System.nanoTime());
        });
    Worker.Step read =
        random -> {
          Thread.sleep(random.nextInt(30));
          long beganNanos = System.nanoTime();
          long version =
              cache.get(
                  KEY,
                  Plan.LEASE.multipliedBy(2),
                  key -> {
                    long loaded = database.get(0);
                    journal.add(LOADS, KEY, System.nanoTime(), loaded);
                    Thread.sleep(random.nextInt(20));
                    return loaded;
                  });
          journal.extend(journal.add(READS, KEY, beganNanos, version), System.nanoTime());
        };
    worker.repeat(2, read);
    worker.repeat(2, read);
  }

  @Override
  public String success() {
    return LOADS;
  }

  @Override
  public List<String> subjects() {
    return List.of(KEY);
  }

  @Override
  public List<Invariant> invariants() {
    return List.of(CacheWorkload::staleReads);
  }

  /** A read that begins after an evict has returned gets nothing older, unless Redis lost it. */
  static List<String> staleReads(History history) {
    NavigableMap<Long, Event> evictsByEnd = new TreeMap<>();
    finished(history, EVICTS).forEach(evict -> evictsByEnd.put(evict.untilNanos(), evict));
    List<String> violations = new ArrayList<>();
    for (Event read : finished(history, READS)) {
      Map.Entry<Long, Event> last = evictsByEnd.lowerEntry(read.fromNanos());
      if (last != null
          && read.value() < last.getValue().value()
          && !mayHaveLostWrites(history, last.getValue().fromNanos(), read.untilNanos())) {
        violations.add("stale value: " + read + " after " + last.getValue());
      }
    }
    return violations;
  }

  private static List<Event> finished(History history, String kind) {
    return history.bySubject(kind).getOrDefault(KEY, List.of()).stream()
        .filter(event -> event.untilNanos() > event.fromNanos())
        .toList();
  }

  /** A fault begins after the calm before it, and its victim is restored by the calm after next. */
  private static boolean mayHaveLostWrites(History history, long fromNanos, long untilNanos) {
    List<History.Calm> calms = history.calms();
    for (int i = 0; i < calms.size(); i++) {
      if (calms.get(i).after().matches(".*(failover|restart).*")
          && (i == 0 || calms.get(i - 1).fromNanos() < untilNanos)
          && (i == calms.size() - 1 || fromNanos < calms.get(i + 1).fromNanos())) {
        return true;
      }
    }
    return false;
  }
}
