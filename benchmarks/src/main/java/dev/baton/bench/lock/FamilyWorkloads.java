package dev.baton.bench.lock;

import static dev.baton.bench.lock.Contender.mutex;
import static java.util.Collections.nCopies;

import dev.baton.Baton;
import dev.baton.bench.harness.Contest;
import dev.baton.bench.harness.Entrant.Operation;
import dev.baton.bench.harness.Redissons;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Runner;
import dev.baton.bench.harness.Target;
import dev.baton.bench.harness.Workload;
import dev.baton.bench.lock.LockClient.Mutex;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;

/** The other locks beside Redisson's nearest, with 2 clients x 32 threads and nothing inside. */
public final class FamilyWorkloads {

  private FamilyWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        contest(
            "read-write",
            "one read-write lock, 95% reads",
            baton ->
                mostlyReading(
                    mutex(baton.readWriteLock("prices").read()),
                    mutex(baton.readWriteLock("prices").write())),
            redisson ->
                mostlyReading(
                    mutex(redisson.getReadWriteLock("prices").readLock()),
                    mutex(redisson.getReadWriteLock("prices").writeLock()))),
        contest(
            "semaphore",
            "8 leased permits",
            baton -> mutex(baton.semaphore("exports", 8)),
            FamilyWorkloads::semaphore),
        contest(
            "lock-all",
            "two of 100 accounts",
            baton -> () -> mutex(baton.lockAll(twoAccounts())).acquire(),
            // Sorted, or its multi-lock deadlocks and spends the round in time-outs.
            redisson ->
                () ->
                    mutex(
                            redisson.getMultiLock(
                                twoAccounts().stream()
                                    .sorted()
                                    .map(redisson::getLock)
                                    .toArray(RLock[]::new)))
                        .acquire()));
  }

  private static Workload contest(
      String name,
      String description,
      Function<Baton, Mutex> ours,
      Function<RedissonClient, Mutex> theirs) {
    Stream<Runner> batons =
        Runner.batons(
            adapter ->
                twoClients((uri, open) -> ours.apply(open.add(adapter.connect(uri.toString())))));
    Runner redisson =
        new Runner(
            "redisson",
            Role.PEER,
            twoClients((uri, open) -> theirs.apply(Redissons.connect(uri, open))));
    return new Contest(
        name,
        description,
        Stream.concat(batons, Stream.of(redisson)).toList(),
        List.of(Target.timesBestPeer(2)));
  }

  private static Runner.Setup twoClients(BiFunction<URI, Resources, Mutex> client) {
    return (uri, open) -> {
      List<Operation> threads = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        Mutex mutex = client.apply(uri, open);
        threads.addAll(nCopies(32, tally -> mutex.time(() -> {}, tally)));
      }
      return threads;
    };
  }

  private static Mutex mostlyReading(Mutex read, Mutex write) {
    return () -> (ThreadLocalRandom.current().nextInt(20) == 0 ? write : read).acquire();
  }

  private static Mutex semaphore(RedissonClient redisson) {
    RPermitExpirableSemaphore semaphore = redisson.getPermitExpirableSemaphore("exports");
    semaphore.trySetPermits(8);
    return () -> {
      String permit = semaphore.acquire(30, TimeUnit.SECONDS);
      return () -> semaphore.release(permit);
    };
  }

  private static List<String> twoAccounts() {
    int from = ThreadLocalRandom.current().nextInt(100);
    int to = (from + 1 + ThreadLocalRandom.current().nextInt(99)) % 100;
    return List.of("account:" + from, "account:" + to);
  }
}
