package dev.baton.conformance.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueTest extends Contract {
  @Test
  void processesEnterInArrivalOrder() throws Exception {
    assertServedInOrder(Stream.generate(() -> connect().lock(NAME)).limit(4).toList());
  }

  @Test
  void fairCallersEnterInArrivalOrderWhicheverProcessTheyAreIn() throws Exception {
    DistributedLock a = connect().fairLock(NAME);
    DistributedLock b = connect().fairLock(NAME);
    assertServedInOrder(List.of(a, a, b, a, b, b, b, a));
  }

  @Test
  void threadsOfOneProcessTakeOnePlaceAndEnterInArrivalOrder() throws Exception {
    Lease first = connect().lock(NAME).acquire(LONG);
    DistributedLock lock = connect().lock(NAME);
    List<CompletableFuture<Lease>> requests =
        Stream.generate(() -> lock.acquireAsync(LONG)).limit(20).toList();
    awaitWaiters(1);
    assertEnterOneByOne(first, requests);
  }

  @Test
  void releaseHandsOverSoThatNobodyCanPushIn() throws Exception {
    DistributedLock lock = connect().lock(NAME);
    Lease lease = lock.acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(connect().lock(NAME));
    lease.close();
    assertBusy(lock);
    resultOf(waiter).close();
  }

  @Test
  void leavingTheQueueKeepsTheOthersInOrder() throws Exception {
    Lease first = connect().lock(NAME).acquire(LONG);
    DistributedLock lock = connect().fairLock(NAME);
    List<CompletableFuture<Lease>> requests = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      requests.add(enqueue(lock));
    }
    for (int leaver : new int[] {5, 2, 0}) {
      requests.remove(leaver).cancel(false);
    }
    awaitWaiters(3);
    requests.add(enqueue(lock));
    assertEnterOneByOne(first, requests);
  }

  @Test
  void localWaiterThatGivesUpLeavesThePlaceToTheRest() throws Exception {
    Lease first = connect().lock(NAME).acquire(LONG);
    DistributedLock lock = connect().lock(NAME);
    CompletableFuture<Lease> leaver = enqueue(lock);
    CompletableFuture<Lease> stayer = lock.acquireAsync(LONG);
    CompletableFuture<Lease> otherProcess = enqueue(connect().lock(NAME));
    leaver.cancel(false);
    assertEnterOneByOne(first, List.of(stayer, otherProcess));
  }

  @Test
  void busyProcessCannotStarveAnother() throws Exception {
    DistributedLock busy = connect().lock(NAME);
    DistributedLock rival = connect().lock(NAME);
    Lease held = busy.acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(rival);
    int handOvers = 0;
    for (; !waiter.isDone(); handOvers++) {
      // There is always a local waiter, so only the end of its turn makes the process yield.
      CompletableFuture<Lease> next = busy.acquireAsync(LONG);
      held.close();
      resultOf(CompletableFuture.anyOf(next, waiter));
      if (waiter.isDone()) {
        resultOf(waiter).close();
      }
      held = resultOf(next);
      assertThat(handOvers).isLessThan(1024);
    }
    held.close();
  }

  @Test
  void liveWaiterKeepsItsPlaceForTenLeases() throws Exception {
    DistributedLock early = connect(LEASE).lock(NAME);
    DistributedLock late = connect(LEASE).lock(NAME);
    Lease first = connect(LEASE).lock(NAME).acquire(LONG);
    CompletableFuture<Lease> waiter = enqueue(early);
    List<String> places = entries();
    throughout(LEASE.multipliedBy(10), first::ensureHeld);
    assertThat(entries()).containsExactlyInAnyOrderElementsOf(places);
    assertEnterOneByOne(first, List.of(waiter, enqueue(late)));
  }

  private void assertServedInOrder(List<DistributedLock> callers) throws Exception {
    Lease first = connect().lock(NAME).acquire(LONG);
    assertEnterOneByOne(first, callers.stream().map(this::enqueue).toList());
  }

  private static void assertEnterOneByOne(Lease first, List<CompletableFuture<Lease>> requests)
      throws Exception {
    Lease holder = first;
    for (int i = 0; i < requests.size(); i++) {
      assertThat(requests.subList(i, requests.size())).noneMatch(CompletableFuture::isDone);
      holder.close();
      Lease next = resultOf(requests.get(i));
      assertThat(next.token()).isGreaterThan(holder.token());
      holder = next;
    }
    holder.close();
  }
}
