package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import dev.baton.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Thousands of holders of one name. Redis's work is counted here, and timed by a benchmark. */
class ManyHoldersTest extends SingleServerScenario {
  @Test
  void readersComeAndGoInAnyOrderBehindOneSmallRecord() throws Exception {
    Baton one = connect();
    Baton other = connect();
    Lease writing = connect().readWriteLock(NAME).write().acquire(LONG);
    List<CompletableFuture<Lease>> requests =
        IntStream.range(0, 1_500)
            .mapToObj(i -> (i % 3 == 0 ? one : other).readWriteLock(NAME).read().acquireAsync(LONG))
            .toList();
    eventually().until(() -> entries().size() == 1 + requests.size());
    CompletableFuture<Lease> writer = enqueue(connect().readWriteLock(NAME).write());

    writing.close();

    List<Lease> readers = new ArrayList<>();
    for (CompletableFuture<Lease> request : requests) {
      readers.add(resultOf(request));
    }
    assertThat(Integer.parseInt(redis().command("HSTRLEN", TABLE, "r" + NAME))).isLessThan(200);
    Collections.shuffle(readers, new Random(1));
    try (Inspector inspector = builder().inspect()) {
      assertThat(inspector.locksNamed(NAME).get(0).holders())
          .extracting(LockInfo.Holder::token)
          .isEqualTo(readers.stream().map(Lease::token).sorted().toList());
      Lease revoked = readers.remove(0);
      assertThat(inspector.revoke(NAME, revoked.token())).isTrue();
      assertLost(revoked, LossReason.REVOKED);
    }
    Lease last = readers.remove(0);
    resultOf(
        CompletableFuture.allOf(
            readers.stream().map(Lease::closeAsync).toArray(CompletableFuture<?>[]::new)));
    assertKeptThenHandedOver(last, writer, BRIEF);
  }

  @Test
  void aDeadProcessLosesAllItsPermitsAndPlacesAtOnce() throws Exception {
    FaultProxy network = newNetwork();
    DistributedLock doomed = connect(network, ROOMY_LEASE).semaphore(NAME, 600);
    Stream.generate(() -> doomed.acquireAsync(LONG)).limit(1_200).forEach(request -> {});
    eventually().until(() -> entries().size() == 1_200);
    DistributedLock all = connect(ROOMY_LEASE).semaphore(NAME, 600).permits(600);

    network.refuse();

    all.acquire(ROOMY_LEASE.plus(MARGIN)).close();
  }
}
