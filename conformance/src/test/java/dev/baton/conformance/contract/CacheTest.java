package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LockTimeoutException;
import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import dev.baton.conformance.SlowLoad;
import dev.baton.conformance.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CacheTest extends Contract {
  private static final String KEY = "42";

  @Test
  void processesShareValuesUntilTheyAreEvictedOrExpire() {
    Baton baton = connect();
    Cache<String> here = cache(baton);
    Cache<String> there = cache(connect());
    here.put(KEY, "茶 🍵");
    here.put("blank", "");
    assertThat(there.get(KEY)).contains("茶 🍵");
    assertThat(there.get("blank")).contains("");
    assertThat(baton.cache("other", Codec.text(), LONG).get(KEY)).isEmpty();
    there.evict(KEY);
    assertThat(here.get(KEY)).isEmpty();
    baton.cache(NAME, Codec.text(), BRIEF).put("blank", "soon gone");
    eventually().until(() -> there.get("blank").isEmpty());
  }

  @Test
  void bulkCallsSpanShardsAndBatches() {
    Cache<String> cache = cache(connect());
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < 1_000; i++) {
      values.put("key " + i, "value " + i);
    }
    List<String> keys = List.copyOf(values.keySet());
    cache.putAll(values);
    assertThat(cache.getAll(keys)).containsExactlyEntriesOf(values);
    cache.evictAll(keys.subList(1, 1_000));
    assertThat(cache.getAll(keys)).containsOnlyKeys("key 0");
    assertThat(cache.getAll(List.of("key 0", "key 0", "key 1"))).containsOnlyKeys("key 0");
    assertThat(cache.getAll(List.of())).isEmpty();
  }

  @Test
  void aHundredMissesLoadOnce() throws Exception {
    List<Cache<String>> caches = List.of(cache(connect()), cache(connect()), cache(connect()));
    AtomicInteger loads = new AtomicInteger();
    CountDownLatch finish = new CountDownLatch(1);
    Cache.Loader<String, InterruptedException> loader =
        key -> {
          int load = loads.incrementAndGet();
          finish.await();
          return "load " + load;
        };
    List<Task<String>> callers = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      Cache<String> cache = caches.get(i % 3);
      callers.add(Task.call(() -> cache.get(KEY, loader)));
    }
    eventually().until(() -> callers.stream().allMatch(Task::isParked));
    awaitWaiters(2); // One for each of the other processes, and not one for each caller.
    finish.countDown();
    for (Task<String> caller : callers) {
      assertThat(caller.result()).isEqualTo("load 1");
    }
    assertThat(loads).hasValue(1);
  }

  @Test
  void anEvictOrAPutWinsOverALoadThatBeganBeforeIt() throws Exception {
    Cache<String> here = cache(connect());
    Cache<String> there = cache(connect());
    SlowLoad evicted = new SlowLoad(here, KEY, () -> "old");
    there.evict(KEY);
    assertThat(evicted.finish()).isEqualTo("old");
    assertThat(there.get(KEY)).isEmpty();

    SlowLoad replaced = new SlowLoad(here, KEY, () -> "old");
    there.put(KEY, "new");
    replaced.finish();
    assertThat(there.get(KEY)).contains("new");
  }

  @Test
  void aCallerAfterAnEvictDoesNotShareALoadFromBeforeIt() throws Exception {
    Cache<String> cache = cache(connect());
    SlowLoad load = new SlowLoad(cache, KEY, () -> "old");
    cache.evict(KEY);
    Task<String> later = Task.call(() -> cache.get(KEY, key -> "new"));
    throughout(BRIEF, () -> assertThat(later.isDone()).isFalse());
    load.finish();
    assertThat(later.result()).isEqualTo("new");
    assertThat(cache.get(KEY)).contains("new");
  }

  @Test
  void aLoaderThatFailsLetsTheNextCallerLoad() throws Exception {
    Cache<String> here = cache(connect());
    for (Cache<String> next : List.of(here, cache(connect()))) {
      IOException failure = new IOException("the database is away");
      SlowLoad load =
          new SlowLoad(
              here,
              KEY,
              () -> {
                throw failure;
              });
      Task<String> waiter = Task.call(() -> next.get(KEY, key -> "second"));
      eventually().until(waiter::isParked);
      assertThatThrownBy(load::finish).isSameAs(failure);
      assertThat(waiter.result()).isEqualTo("second");
      assertThat(here.get(KEY)).contains("second");
      here.evict(KEY);
    }
  }

  @Test
  void aWaitForAnotherLoadEndsByTimeOrInterrupt() throws Exception {
    Cache<String> here = cache(connect());
    SlowLoad load = new SlowLoad(here, KEY, () -> "slow");
    for (Cache<String> cache : List.of(here, cache(connect()))) {
      assertThat(cache.get(KEY)).isEmpty();
      assertThatThrownBy(() -> cache.get(KEY, Duration.ofMillis(50), key -> "rival"))
          .isInstanceOf(LockTimeoutException.class)
          .hasMessageContaining(NAME + ":" + KEY);
      Task<String> waiter = Task.call(() -> cache.get(KEY, key -> "rival"));
      waiter.interrupt();
      assertThatThrownBy(waiter::result).isInstanceOf(InterruptedException.class);
    }
    load.finish();
    assertThat(here.get(KEY)).contains("slow");
  }

  @Test
  void entriesWithTheLongestNamesLoadApart() throws Exception {
    Cache<String> cache = connect().cache("n".repeat(1024), Codec.text(), LONG);
    String stem = "k".repeat(1023);
    assertThat(cache.get(stem + 1, outer -> cache.get(stem + 2, inner -> "inner") + " and outer"))
        .isEqualTo("inner and outer");
    assertThat(cache.get(stem + 2)).contains("inner");
  }

  private static Cache<String> cache(Baton baton) {
    return baton.cache(NAME, Codec.text(), Duration.ofHours(1));
  }
}
