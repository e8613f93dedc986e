package dev.baton.chaos;

import static java.util.Comparator.comparingLong;

import dev.baton.Baton;
import dev.baton.id.IdGenerator;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Draws from every generator, and records each run of consecutive IDs as one event. */
final class IdWorkload implements Workload {
  static final String IDS = "IDs";

  /** A counter promises nothing for an ID that a frozen process stores more than a margin late. */
  private static final long STORED_IN_TIME_NANOS = Plan.LEASE.dividedBy(10).toNanos();

  @Override
  public void start(Worker worker) throws InterruptedException {
    Baton baton = worker.baton();
    draw(worker, "sequence", () -> baton.sequence("ids").nextIds(6_000), null);
    draw(worker, "snowflake", () -> baton.snowflake("ids").nextIds(1_000), null);

    SharedFile counted = new SharedFile(worker.directory().resolve("counter.highest"));
    IdGenerator counter = baton.counter("ids", () -> counted.get(0));
    draw(worker, "counter", () -> counter.nextIds(6_000), counted);

    // Noon at the start of the run, so that the run lies within one day.
    SharedFile numbered = new SharedFile(worker.directory().resolve("daily.highest"));
    numbered.compareAndSet(8, 0, System.currentTimeMillis() / 1000);
    ZoneOffset zone = ZoneOffset.ofTotalSeconds((int) (43_200 - numbered.get(8) % 86_400));
    var daily = baton.daily("ids", zone, date -> numbered.get(0));
    draw(worker, "daily", () -> new long[] {Long.parseLong(daily.next().substring(9))}, numbered);
  }

  /** {@code highest} plays the database, for a generator that asks one. */
  private static void draw(
      Worker worker, String subject, Supplier<long[]> batch, @Nullable SharedFile highest) {
    worker.repeat(
        1,
        random -> {
          long start = System.nanoTime();
          long[] ids = batch.get();
          if (highest != null) {
            raise(highest, ids[ids.length - 1]);
          }
          long stored = System.nanoTime();
          if (highest == null || stored - start < STORED_IN_TIME_NANOS) {
            record(worker.journal(), subject, ids, stored);
          }
        });
  }

  private static void raise(SharedFile highest, long id) {
    for (long seen = highest.get(0); seen < id && !highest.compareAndSet(0, seen, id); ) {
      seen = highest.get(0);
    }
  }

  private static void record(Journal journal, String subject, long[] ids, long nanos) {
    for (int from = 0, to = 1; from < ids.length; to++) {
      if (to == ids.length || ids[to] != ids[to - 1] + 1) {
        journal.add(IDS, subject, nanos, ids[from], to - from);
        from = to;
      }
    }
  }

  @Override
  public String success() {
    return IDS;
  }

  @Override
  public List<String> subjects() {
    return List.of("sequence", "snowflake", "counter", "daily");
  }

  @Override
  public List<Invariant> invariants() {
    return List.of(IdWorkload::duplicates);
  }

  /** If any two runs overlap, then two neighbours in the order of their first IDs do. */
  static List<String> duplicates(History history) {
    List<String> violations = new ArrayList<>();
    for (List<Event> events : history.bySubject(IDS).values()) {
      List<Event> runs = events.stream().sorted(comparingLong(Event::value)).toList();
      for (int i = 1; i < runs.size(); i++) {
        if (runs.get(i).value() < runs.get(i - 1).value() + runs.get(i - 1).count()) {
          violations.add("duplicate ID: " + runs.get(i - 1) + " and " + runs.get(i));
        }
      }
    }
    return violations;
  }
}
