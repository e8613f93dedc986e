package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import dev.baton.conformance.Guarded;
import dev.baton.conformance.Task;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** These take every core, which would cost the tests beside them their leases. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class ManyWaitersTest extends Contract {
  private final Guarded data = new Guarded();

  @Test
  void thousandThreadsAllGetTheirTurn() throws Exception {
    List<DistributedLock> locks = new ArrayList<>(Collections.nCopies(500, connect().lock(NAME)));
    locks.addAll(Collections.nCopies(500, connect().lock(NAME)));
    data.contend(locks, 3);
    assertThat(data.uses()).isEqualTo(3000);
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void tenThousandVirtualThreadsWaitWithoutPinningACarrier() throws Exception {
    Lease first = connect().lock(NAME).acquire(LONG);
    Baton baton = connect();
    ThreadFactory virtual = virtualThreads();
    List<Task<Long>> waiters = new ArrayList<>();
    for (int i = 0; i < 10_000; i++) {
      DistributedLock lock = i % 10 == 0 ? baton.fairLock(NAME) : baton.lock(NAME);
      waiters.add(
          Task.call(
              virtual,
              () ->
                  lock.call(
                      LONG,
                      lease -> {
                        data.use(lease);
                        return lease.token();
                      })));
    }
    // There are at most 256 carriers, so these can all begin to wait only if none keeps one.
    eventually().until(() -> waiters.stream().allMatch(Task::isParked));
    assertThat(data.uses()).isZero();
    first.close();
    for (Task<Long> waiter : waiters) {
      assertThat(waiter.result()).isGreaterThan(first.token());
    }
  }

  /** An interrupt closes the socket that a virtual thread is using. */
  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void interruptedVirtualThreadCanTryAndCloseAndKeepsItsFlag() throws Exception {
    DistributedLock lock = connect().lock(NAME);
    Task<Boolean> caller =
        Task.call(
            virtualThreads(),
            () -> {
              Thread.currentThread().interrupt();
              assertFree(lock);
              return Thread.interrupted();
            });
    assertThat(caller.result()).isTrue();
    assertThat(entries()).isEmpty();
  }

  @Test
  void theLargestCacheValuesComeBackWhole() {
    Cache<byte[]> cache = connect().cache(NAME, Codec.bytes(), LONG);
    Map<String, byte[]> values = new LinkedHashMap<>();
    for (int i = 0; i < 4; i++) {
      byte[] value = new byte[1 << 20];
      Arrays.fill(value, (byte) -i);
      values.put("key " + i, value);
    }
    cache.putAll(values);
    Map<String, byte[]> found = cache.getAll(values.keySet());
    values.forEach((key, value) -> assertThat(Arrays.equals(found.get(key), value)).isTrue());
  }

  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }
}
