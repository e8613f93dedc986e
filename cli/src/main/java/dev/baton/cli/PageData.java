package dev.baton.cli;

import dev.baton.BatonException;
import dev.baton.observe.ClientInfo;
import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the page shows. All viewers share one reading, and with none Redis is left alone. */
final class PageData {
  private static final int MOST_LOCKS = 200_000;
  private static final int LISTED = 100;
  private static final int LONGEST = 5;
  private static final Duration FRESH = Duration.ofMillis(500);

  private record Overview(Reading reading, List<ClientInfo> clients) {}

  /** Keeps an answer or a failure for a while. Whoever asks meanwhile shares it. */
  private static final class Shared<T> {
    private final Supplier<T> source;
    private final Function<T, Duration> lifetime;
    private @Nullable Supplier<T> outcome;
    private long staleNanos;

    Shared(Supplier<T> source, Function<T, Duration> lifetime) {
      this.source = source;
      this.lifetime = lifetime;
    }

    synchronized T get() {
      if (outcome == null || System.nanoTime() - staleNanos > 0) {
        try {
          T value = source.get();
          outcome = () -> value;
          staleNanos = System.nanoTime() + lifetime.apply(value).toNanos();
        } catch (BatonException e) {
          outcome =
              () -> {
                throw e;
              };
          staleNanos = System.nanoTime() + FRESH.toNanos();
        }
      }
      return outcome.get();
    }
  }

  private final Target target;
  private final Shared<Inspector> inspector;
  private final Shared<Overview> overview;

  PageData(Target target) {
    this.target = target;
    // Once there is an inspector, it reconnects by itself.
    Shared<Inspector> inspector =
        new Shared<>(target::inspect, connected -> Duration.ofDays(36_500));
    this.inspector = inspector;
    this.overview =
        new Shared<>(
            () ->
                new Overview(
                    Reading.take(inspector.get(), "*", MOST_LOCKS), inspector.get().clients()),
            taken -> taken.reading.rest(FRESH));
  }

  Map<String, Object> overview(String search) {
    Map<String, Object> json =
        orFailure(() -> describe(overview.get(), search.strip().toLowerCase(Locale.ROOT)));
    json.putAll(Json.object("redis", target.address(), "namespace", target.namespace()));
    return json;
  }

  Map<String, Object> locksNamed(String name) {
    return orFailure(
        () ->
            Json.object("locks", inspector.get().locksNamed(name).stream().map(Json::of).toList()));
  }

  private static Map<String, Object> describe(Overview overview, String search) {
    Reading reading = overview.reading;
    List<LockInfo> found = reading.locks().stream().filter(lock -> matches(lock, search)).toList();
    Comparator<LockInfo> busiestFirst =
        Comparator.comparingInt(LockInfo::waiting).reversed().thenComparing(LockInfo::name);
    Map<String, Object> json =
        reading.json(found.stream().sorted(busiestFirst).limit(LISTED).toList());
    json.put("found", found.size());
    json.put("readAgoMillis", Duration.between(reading.at(), Instant.now()).toMillis());
    json.put(
        "longest",
        found.stream()
            .filter(lock -> !lock.holders().isEmpty())
            .limit(LONGEST)
            .map(Json::of)
            .toList());
    json.put("clients", overview.clients.stream().map(Json::of).toList());
    return json;
  }

  private static boolean matches(LockInfo lock, String search) {
    return search.isEmpty()
        || Stream.concat(
                Stream.of(lock.name()),
                lock.holders().stream()
                    .map(holder -> holder.label() + " " + holder.client().host()))
            .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(search));
  }

  private static Map<String, Object> orFailure(Supplier<Map<String, Object>> read) {
    try {
      return read.get();
    } catch (BatonException e) {
      return Json.failure(e);
    }
  }
}
