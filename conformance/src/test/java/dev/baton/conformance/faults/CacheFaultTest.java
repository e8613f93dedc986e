package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.conformance.SlowLoad;
import dev.baton.conformance.SmallestAcl;
import dev.baton.conformance.Task;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CacheFaultTest extends SingleServerScenario {
  private static final String KEY = "42";
  private static final String STORED = NAMESPACE + ":{0}:c6:prices:" + KEY;

  @Test
  void aLoaderThatIsCutOffIsReplacedAndCannotOverwriteItsSuccessor() throws Exception {
    FaultProxy network = newNetwork();
    Cache<String> cutOff = cache(connect(network, LEASE));
    Cache<String> other = cache(connect(LEASE));
    SlowLoad first = new SlowLoad(cutOff, KEY, () -> "first");
    assertThat(Long.parseLong(redis().command("PTTL", STORED))).isBetween(1L, 600_000L);
    network.refuse();
    SlowLoad second = new SlowLoad(other, KEY, () -> "second");
    network.heal();
    eventually().ignoreExceptions().until(() -> cutOff.get(KEY).isEmpty());
    assertThat(first.finish()).isEqualTo("first");
    assertThat(other.get(KEY)).isEmpty();
    second.finish();
    assertThat(cutOff.get(KEY)).contains("second");
  }

  @Test
  void aPutWhoseReplyIsLostDoesNotUndoAnEvict() {
    FaultProxy network = newNetwork();
    Cache<String> cache = cache(connect(network));
    Cache<String> other = cache(connect());
    assertThat(cache.get(KEY)).isEmpty();
    network.dropReplies();
    Task<Void> put = Task.run(() -> cache.put(KEY, "old"));
    evictOnceStored(other, network);
    assertThatThrownBy(put::result).isInstanceOf(RedisUnavailableException.class);
    assertThat(cache.get(KEY)).isEmpty();
  }

  @Test
  void aStoreThatIsSentAgainDoesNotUndoAnEvict() throws Exception {
    FaultProxy network = newNetwork();
    Cache<String> cache = cache(connect(network));
    Cache<String> other = cache(connect());
    SlowLoad load = new SlowLoad(cache, KEY, () -> "old");
    network.dropReplies();
    load.proceed();
    evictOnceStored(other, network);
    assertThat(load.finish()).isEqualTo("old");
    assertThat(cache.get(KEY)).isEmpty();
  }

  @Test
  void lateCopiesOfALoadsRequestsDoNotUndoAnEvict() throws Exception {
    FaultProxy network = newNetwork();
    Cache<String> cache = cache(connect(network));
    Cache<String> other = cache(connect());
    network.copyRequests();
    SlowLoad load = new SlowLoad(cache, KEY, () -> "old");
    other.evict(KEY);
    assertThat(network.deliverLate()).isPositive();
    load.finish();
    assertThat(other.get(KEY)).isEmpty();
  }

  @Test
  void aLoadIsStoredThoughEveryRequestRunsTwice() throws Exception {
    FaultProxy network = newNetwork();
    Cache<String> cache = cache(connect(network));
    assertThat(cache.get(KEY)).isEmpty();
    network.duplicateRequests();
    assertThat(cache.get(KEY, key -> "once")).isEqualTo("once");
    assertThat(cache.get(KEY)).contains("once");
  }

  @Test
  void silenceIsNotAMissButCostsNoValueThatWasLoaded() throws Exception {
    FaultProxy network = newNetwork();
    Cache<String> cache = cache(connect(network));
    SlowLoad load = new SlowLoad(cache, KEY, () -> "loaded");
    network.silence();
    Task<?> bulk = Task.call(() -> cache.getAll(List.of("a", "b")));
    Task<String> loading = Task.call(() -> cache.get("a", key -> "not to be loaded"));
    assertThat(load.finish()).isEqualTo("loaded");
    assertThatThrownBy(bulk::result).isInstanceOf(RedisUnavailableException.class);
    assertThatThrownBy(loading::result).isInstanceOf(RedisUnavailableException.class);
    network.heal();
  }

  @Test
  void aFullRedisRefusesPutsAndStillReadsAndEvicts() {
    Cache<String> cache = cache(connect());
    cache.put(KEY, "kept");
    redis().command("CONFIG", "SET", "maxmemory", "1");
    assertThatThrownBy(() -> cache.put(KEY, "new"))
        .isInstanceOf(RedisUnavailableException.class)
        .hasMessageContaining("out of memory");
    assertThat(cache.get(KEY)).contains("kept");
    cache.evict(KEY);
    assertThat(cache.get(KEY)).isEmpty();
  }

  @Test
  void foreignDataIsRefusedAndLeftAsItIs() {
    Cache<String> cache = cache(connect());
    redis().command("SET", STORED, " version two");
    redis().command("RPUSH", STORED + "list", "item");
    Map.of(KEY, "format version", KEY + "list", "wrong type")
        .forEach(
            (key, problem) -> {
              for (Task.Work use :
                  List.<Task.Work>of(
                      () -> cache.get(key, missing -> "loaded"),
                      () -> cache.put(key, "put"),
                      () -> cache.evict(key))) {
                assertThatThrownBy(use::run)
                    .isExactlyInstanceOf(BatonException.class)
                    .hasMessageContaining(problem);
              }
            });
    assertThat(redis().command("GET", STORED)).isEqualTo(" version two");
    assertThat(redis().list("LRANGE", STORED + "list", "0", "-1")).containsExactly("item");
  }

  /** After a large value, the next get goes without the script. */
  @Test
  void aGetAfterALargeValueStillTellsAValueFromAnythingElse() throws Exception {
    Cache<String> cache = cache(connect());
    String large = "x".repeat(10_000);
    cache.put("large", large);
    redis().command("SET", STORED + "foreign", " version two");
    SlowLoad load = new SlowLoad(cache, KEY, () -> "loaded");

    assertThat(cache.get("large")).contains(large);
    assertThat(cache.get("large")).contains(large);
    assertThat(cache.get(KEY)).as("a marker").isEmpty();
    assertThat(cache.get("large")).contains(large);
    assertThatThrownBy(() -> cache.get(KEY + "foreign")).hasMessageContaining("format version");
    cache.evict("large");
    assertThat(cache.get("large")).isEmpty();
    load.finish();
  }

  @Test
  void largeValuesTravelFewToAReplySinceHeartbeatsWaitBehindThem() throws Exception {
    Cache<String> cache = cache(connect());
    String largest = "x".repeat(1 << 20);
    cache.put(KEY, largest);
    assertThat(cache.get(KEY)).isPresent();
    redis().command("CONFIG", "RESETSTAT");
    redis().command("CLIENT", "PAUSE", "50");

    List<Task<Boolean>> readers =
        Stream.generate(() -> Task.call(() -> cache.get(KEY).isPresent())).limit(8).toList();

    for (Task<Boolean> reader : readers) {
      assertThat(reader.result()).isTrue();
    }
    assertThat(redis().command("INFO", "commandstats")).contains("cmdstat_mget:calls=8,");
  }

  @Test
  void badInputIsRefusedAndLeavesNothing() {
    Baton baton = connect();
    Cache<String> cache = cache(baton);
    String largest = "x".repeat(1 << 20);
    Map<String, String> heavy = new HashMap<>();
    for (int i = 0; i < 17; i++) {
      heavy.put("key " + i, largest);
    }
    assertRefused(() -> baton.cache("prices", Codec.text(), Duration.ZERO), "ttl");
    assertRefused(() -> baton.cache("prices", Codec.text(), Duration.ofDays(367)), "ttl");
    assertRefused(() -> cache.put(KEY, largest + "x"), "1 MiB");
    assertRefused(() -> cache.get(KEY, key -> largest + "x"), "1 MiB");
    assertRefused(() -> cache.put(KEY, "\ud83c"), "Unicode");
    assertRefused(() -> cache.putAll(heavy), "16 MiB");
    assertRefused(() -> cache.putAll(Map.of(KEY, "good", "", "bad")), "key must not be empty");
    assertRefused(() -> cache.getAll(Collections.nCopies(10_001, KEY)), "10000");
    assertThatNullPointerException()
        .isThrownBy(() -> cache.get(KEY, key -> null))
        .withMessageContaining("loader returned null");
    assertThatIllegalStateException()
        .isThrownBy(() -> cache.get(KEY, key -> cache.get(key, again -> "never")))
        .withMessageContaining("same entry");
    eventually().untilAsserted(() -> assertThat(redis().list("KEYS", "*")).containsOnly(TABLE));

    baton.cache("prices", Codec.bytes(), LONG).put(KEY, new byte[] {-1});
    assertRefused(() -> cache.get(KEY), "not UTF-8");
  }

  @Test
  void theDocumentedRightsAreEnough() throws Exception {
    String rules =
        "ACL SETUSER app on >secret " + SmallestAcl.rules(NAMESPACE) + " +mget +set +del";
    redis().command(rules.split(" ", -1));
    Cache<String> cache = cache(open(builder(uriWith("app:secret"))));
    cache.put(KEY, "put");
    cache.evict(KEY);
    cache.get(KEY, key -> "loaded");
    assertThat(cache.get(KEY)).contains("loaded");
    redis().command("ACL", "SETUSER", "app", "-set");
    assertThatThrownBy(() -> cache.put(KEY, "denied"))
        .isExactlyInstanceOf(BatonException.class)
        .hasMessageContaining("permission");
  }

  private static void evictOnceStored(Cache<String> other, FaultProxy network) {
    eventually().until(() -> other.get(KEY).isPresent());
    other.evict(KEY);
    network.heal();
    network.cut();
  }

  private static void assertRefused(Task.Work use, String reason) {
    assertThatIllegalArgumentException().isThrownBy(use::run).withMessageContaining(reason);
  }

  private static Cache<String> cache(Baton baton) {
    return baton.cache("prices", Codec.text(), Duration.ofHours(1));
  }
}
