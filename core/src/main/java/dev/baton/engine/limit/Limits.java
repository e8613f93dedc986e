package dev.baton.engine.limit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.engine.Events;
import dev.baton.engine.Inputs;
import dev.baton.engine.Threads;
import dev.baton.engine.lane.Keyspace;
import dev.baton.engine.lane.Router;
import dev.baton.engine.lane.Script;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rate limiters of one Baton, and what they share. */
public final class Limits {
  static final List<String> FILES = List.of("meters.lua", "limits.lua");
  private static final Script SCRIPT = new Script(Limits.class, FILES);

  /** So that the order in which a caller lists its rates makes no difference. */
  private static final Comparator<Rate> LONGEST_FIRST =
      Comparator.comparing(Rate::period)
          .reversed()
          .thenComparing(Rate::algorithm)
          .thenComparing(Rate::permits);

  final Threads threads;
  final @Nullable Events events;
  final Memo<Refused> refusals = new Memo<>();
  final Memo<Purse> purses = new Memo<>();
  final Memo<LocalShare> shares = new Memo<>();

  private final Keyspace keyspace;

  public Limits(
      Router router, String namespace, int shards, Threads threads, @Nullable Events events) {
    this.events = events;
    this.threads = threads;
    this.keyspace = new Keyspace(router, namespace, shards, 'r', SCRIPT);
    threads.every(
        MILLISECONDS.toNanos(500),
        () -> List.of(refusals, purses, shares).forEach(memo -> memo.sweep(System.nanoTime())));
  }

  public RateLimiter limiter(String name, LimitOptions options, Rate... rates) {
    requireNonNull(options, "options must not be null");
    Inputs.within(
        "the number of rates",
        requireNonNull(rates, "rates must not be null").length,
        1,
        RateLimiter.MOST_RATES);
    List<Rate> sorted =
        Arrays.stream(rates)
            .map(rate -> requireNonNull(rate, "rate must not be null"))
            .sorted(LONGEST_FIRST)
            .toList();
    return new Limiter(this, keyspace.family("limiter name", name), name, sorted, options);
  }
}
