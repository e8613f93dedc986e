package dev.baton.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The invariants, on histories small enough to judge by eye. Times are in milliseconds. */
class CheckerTest {
  private static final Progress PROGRESS =
      new Progress(Set.of(Holder.HOLDS), Duration.ofMillis(30));

  @Test
  void sharedHoldsMayFillTheCapacityButNotExceedIt() {
    Event two = new Event(SharedLockWorkload.HOLDS, "semaphore", "one", 0, 10, 2, 1);
    Event one = new Event(SharedLockWorkload.HOLDS, "semaphore", "two", 5, 20, 1, 1);
    Event later = new Event(SharedLockWorkload.HOLDS, "semaphore", "one", 10, 30, 2, 1);
    Event extra = new Event(SharedLockWorkload.HOLDS, "semaphore", "six", 15, 16, 1, 1);
    assertThat(SharedLockWorkload.overloads(new History(List.of(two, one, later), List.of())))
        .isEmpty();
    assertThat(
            SharedLockWorkload.overloads(new History(List.of(two, one, later, extra), List.of())))
        .hasSize(1);
  }

  @Test
  void aJobThatRunsTwiceOrAgainIsCaught() {
    Event run = new Event(CoordinationWorkload.RUNS, "job", "one", 0, 0, 100, 1);
    Event twice = new Event(CoordinationWorkload.RUNS, "job", "two", 5, 5, 100, 1);
    Event again = new Event(CoordinationWorkload.RERUNS, "job", "one", 9, 9, 100, 1);
    assertThat(CoordinationWorkload.repeatedRuns(new History(List.of(run), List.of()))).isEmpty();
    assertThat(
            CoordinationWorkload.repeatedRuns(new History(List.of(run, twice, again), List.of())))
        .hasSize(2);
  }

  @Test
  void aStaleReadIsCaughtUnlessRedisMayHaveLostTheEvict() {
    Event evict = new Event(CacheWorkload.EVICTS, CacheWorkload.KEY, "one", 10, 20, 2, 1);
    Event racing = new Event(CacheWorkload.READS, CacheWorkload.KEY, "two", 15, 25, 1, 1);
    Event fresh = new Event(CacheWorkload.READS, CacheWorkload.KEY, "two", 30, 35, 2, 1);
    Event stale = new Event(CacheWorkload.READS, CacheWorkload.KEY, "two", 40, 45, 1, 1);
    List<Event> events = List.of(evict, racing, fresh, stale);
    History.Calm cut = new History.Calm("fault 1 [connections cut]", List.of(), 50, Set.of());
    History.Calm failover =
        new History.Calm("fault 2 [failover, planned]", List.of(), 60, Set.of());
    assertThat(CacheWorkload.staleReads(new History(events, List.of(cut, failover)))).hasSize(1);
    assertThat(CacheWorkload.staleReads(new History(events, List.of(failover)))).isEmpty();
  }

  @Test
  void runsOfIdsMayTouchButNotOverlap() {
    Event first = new Event(IdWorkload.IDS, "counter", "one", 0, 0, 1, 10);
    Event next = new Event(IdWorkload.IDS, "counter", "two", 0, 0, 11, 5);
    Event again = new Event(IdWorkload.IDS, "counter", "two", 0, 0, 15, 1);
    assertThat(IdWorkload.duplicates(new History(List.of(next, first), List.of()))).isEmpty();
    assertThat(IdWorkload.duplicates(new History(List.of(again, first, next), List.of())))
        .hasSize(1);
  }

  @Test
  void holdsInTurnBreakNothing() {
    History history = of(hold("a", 10, 20, 2), hold("a", 0, 10, 1), write("a", 1), write("a", 2));

    for (Invariant invariant : LockInvariant.values()) {
      assertThat(invariant.violations(history)).isEmpty();
    }
  }

  @Test
  void namesAreJudgedApart() {
    History history = of(hold("a", 0, 10, 7), hold("b", 5, 15, 3), write("a", 1), write("b", 1));

    for (Invariant invariant : LockInvariant.values()) {
      assertThat(invariant.violations(history)).isEmpty();
    }
  }

  @Test
  void everyHoldInsideALongOneIsAnOverlap() {
    History history =
        of(
            hold("a", 0, 100, 1),
            hold("a", 10, 20, 2),
            hold("a", 50, 50, 3),
            hold("a", 101, 102, 4));

    assertThat(LockInvariant.NO_OVERLAP.violations(history)).hasSize(2);
  }

  @Test
  void aTokenMayNeitherFallNorRepeat() {
    History history =
        of(hold("a", 0, 1, 5), hold("a", 2, 3, 5), hold("a", 4, 5, 1), hold("a", 6, 7, 9));

    assertThat(LockInvariant.TOKENS_RISE.violations(history)).hasSize(2);
  }

  @Test
  void aNumberWrittenTwiceIsALostWrite() {
    assertThat(
            LockInvariant.NO_LOST_WRITE.violations(of(write("a", 1), write("a", 2), write("a", 1))))
        .hasSize(1);
  }

  @Test
  void aPauseUpToTheLimitIsMeasuredAndAllowed() {
    History history = calmAt(100, Set.of("a", "worker"), hold("a", 130, 140, 1));

    assertThat(PROGRESS.violations(history)).isEmpty();
    assertThat(PROGRESS.longestPause(history)).hasMillis(30);
  }

  @Test
  void onlyANewHoldOfTheSameNameEndsAPause() {
    History history =
        calmAt(
            100,
            Set.of("a"),
            hold("a", 90, 120, 1),
            hold("b", 101, 102, 1),
            write("a", 1),
            hold("a", 131, 140, 2));

    assertThat(PROGRESS.violations(history))
        .containsExactly("no progress: a, after a flush, for 31 ms");
  }

  @Test
  void aWorkerThatNeverComesBackIsFoundThoughOthersCarryOn() {
    History history = calmAt(100, Set.of("a", "stuck"), hold("a", 101, 102, 1));

    assertThat(PROGRESS.violations(history))
        .containsExactly("no progress: stuck, after a flush, ever again");
  }

  @Test
  void theRegisterRefusesAHolderOnceItsSuccessorHasRead(@TempDir Path directory) {
    Register former = new Register(directory, "a");
    Register successor = new Register(directory, "a");
    assertThat(former.write(1, 41)).isTrue();

    assertThat(successor.read(2)).hasValue(41);

    assertThat(former.write(1, 99)).isFalse();
    assertThat(former.read(1)).isEmpty();
    assertThat(successor.read(2)).hasValue(41);
  }

  @Test
  void aJournalIsReadWithoutItsWritersHelp(@TempDir Path directory) {
    Journal writer = new Journal(directory, "worker");
    Journal reader = new Journal(directory, "worker");

    writer.extend(writer.add(Holder.HOLDS, "a", nanos(1), 7), nanos(5));

    assertThat(reader.readOn()).containsExactly(hold("a", 1, 5, 7));
    assertThat(reader.readOn()).isEmpty();
  }

  @Test
  void aSteadyRiseIsGrowthButWarmingUpAndASpikeAreNot() {
    assertThat(Level.growth(heap(9000, 9200, 9400, 9600, 9800, 10_000, 10_200, 10_400)))
        .singleElement()
        .asString()
        .contains("HEAP", "9600", "10400");
    assertThat(Level.growth(heap(1000, 5000, 9000, 9000, 30_000, 9000, 9100, 9000))).isEmpty();
  }

  private static History heap(long... samples) {
    return of(
        IntStream.range(0, samples.length)
            .mapToObj(i -> new Event(Vitals.SAMPLES, "HEAP", "worker", i, i, samples[i], 1))
            .toArray(Event[]::new));
  }

  private static History of(Event... events) {
    return new History(List.of(events), List.of());
  }

  private static History calmAt(long millis, Set<String> awaited, Event... events) {
    return new History(
        List.of(events), List.of(new History.Calm("a flush", List.of(), nanos(millis), awaited)));
  }

  private static Event hold(String name, long from, long until, long token) {
    return new Event(Holder.HOLDS, name, "worker", nanos(from), nanos(until), token, 1);
  }

  private static Event write(String name, long value) {
    return new Event(Holder.WRITES, name, "worker", nanos(105), nanos(105), value, 1);
  }

  private static long nanos(long millis) {
    return TimeUnit.MILLISECONDS.toNanos(millis);
  }
}
