package dev.baton.conformance;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Baton;
import dev.baton.LeaseLostException;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.redis.Connector;
import dev.baton.testkit.RedisServer;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * What every test stands on: a Redis or a namespace of its own, and Batons that each play one
 * process. A test gives back what it takes. After it, Redis must hold no lock or waiter while the
 * Batons are still open, and no thread of theirs may outlive their closing.
 */
@ExtendWith(Supervisor.class)
public abstract class Scenario {
  protected static final String NAMESPACE = "shop";
  protected static final String NAME = "sku:42";

  /** A wait that is not meant to run out. */
  protected static final Duration LONG = Duration.ofSeconds(30);

  /** A wait that is meant to run out. */
  protected static final Duration BRIEF = Duration.ofMillis(300);

  /** The lease in tests where it has to pass. */
  protected static final Duration LEASE = Duration.ofSeconds(2);

  /** A lease that a holder has to keep through a fault, on a busy machine. */
  protected static final Duration ROOMY_LEASE = Duration.ofSeconds(4);

  /** Longer than any test, so that no expiry can tidy up after a fault in the others. */
  protected static final Duration ENDLESS_LEASE = Duration.ofMinutes(5);

  private static boolean warm;

  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  private final List<Baton> batons = new CopyOnWriteArrayList<>();
  private Deployment deployment;

  protected abstract Adapter adapter();

  protected abstract Deployment deploy();

  /** Loads the clients' classes once, so that this is not charged to some test's lease. */
  @BeforeAll
  static synchronized void warmUp() throws InterruptedException {
    if (!warm) {
      try (RedisServer server = RedisServer.start()) {
        for (Adapter adapter : Adapter.values()) {
          try (Baton baton =
              Baton.builder().connector(adapter.connector(server.uri())).skipRecovery().build()) {
            baton.lock(NAME).acquire(LONG).close();
          }
        }
      }
      warm = true;
    }
  }

  @BeforeEach
  final void startRedis() {
    deployment = deploy();
  }

  final void verifyNothingIsLeft() {
    awaitNoEntries();
    batons.forEach(Baton::close);
    eventually().untilAsserted(() -> assertThat(batonThreads()).as("threads left").isEmpty());
  }

  @AfterEach
  final void closeEverything() throws Exception {
    try {
      batons.forEach(Baton::close);
      for (AutoCloseable resource : resources) {
        resource.close();
      }
    } finally {
      deployment.close();
    }
  }

  protected final Deployment deployment() {
    return deployment;
  }

  protected final <T extends AutoCloseable> T closeLater(T resource) {
    resources.addFirst(resource);
    return resource;
  }

  protected final Baton.Builder builder(Connector connector) {
    return withRecovery(connector, ENDLESS_LEASE).skipRecovery();
  }

  private Baton.Builder withRecovery(Connector connector, Duration lease) {
    return Baton.builder().connector(connector).namespace(deployment.namespace()).lease(lease);
  }

  /** As an application has it. In a new namespace it waits a lease: see {@link #foundNamespace}. */
  protected final Baton.Builder withRecovery(String uri, Duration lease) {
    return withRecovery(adapter().connector(uri), lease);
  }

  protected final Baton connectWithRecovery(Duration lease) {
    return open(withRecovery(deployment.uri(), lease));
  }

  /** Spares the clients that follow the recovery with which a namespace begins. */
  protected final void foundNamespace() {
    builder().lease(LEASE).build().close();
  }

  protected final Baton.Builder builder(String uri) {
    return builder(adapter().connector(uri));
  }

  protected final Baton.Builder builder() {
    return builder(deployment.uri());
  }

  protected final Baton open(Baton.Builder builder) {
    Baton baton = builder.build();
    batons.add(baton);
    return baton;
  }

  /** One more process. */
  protected final Baton connect() {
    return open(builder());
  }

  protected final Baton connect(Duration lease) {
    return open(builder().lease(lease));
  }

  protected final List<String> entries() {
    return deployment.fields().stream()
        .filter(field -> field.matches("(?s)(?!header$)[xrsejlhw].*"))
        .toList();
  }

  protected final void awaitNoEntries() {
    eventually().untilAsserted(() -> assertThat(entries()).as("locks and waiters left").isEmpty());
  }

  /**
   * Waits until Redis knows that this many sessions close lazily, which follows their subscription.
   */
  protected final void awaitLazySessions(int count) {
    eventually()
        .until(
            () ->
                deployment.fields().stream().filter(field -> field.startsWith("y")).count()
                    == count);
  }

  private long waiters() {
    return entries().stream().filter(field -> field.startsWith("w")).count();
  }

  /** Waits until Redis has this many places in its queues. */
  protected final void awaitWaiters(long count) {
    eventually().untilAsserted(() -> assertThat(waiters()).as("waiters").isEqualTo(count));
  }

  /** Asks for the lock, and returns once the request has its place in Redis. */
  protected final CompletableFuture<Lease> enqueue(DistributedLock lock) {
    long before = waiters();
    CompletableFuture<Lease> request = lock.acquireAsync(LONG);
    awaitWaiters(before + 1);
    return request;
  }

  /** Asserts that one process waits for the other and is handed the lock. */
  protected final void assertHandsOver(Baton from, Baton to) throws Exception {
    Lease first = from.lock(NAME).acquire(LONG);
    assertKeptThenHandedOver(first, enqueue(to.lock(NAME)), Duration.ZERO);
  }

  /** Asserts that the hold keeps the waiter out for that long, and then passes to it. */
  protected static void assertKeptThenHandedOver(Lease held, Future<Lease> waiter, Duration time)
      throws Exception {
    throughout(
        time,
        () -> {
          assertThat(waiter).as("the rival's wait").isNotDone();
          held.ensureHeld();
        });
    held.close();
    try (Lease next = resultOf(waiter)) {
      assertThat(next.token()).isGreaterThan(held.token());
    }
  }

  /**
   * Asserts that after the loss, with a holder and an idle client, everything resumes long before a
   * lease is over.
   */
  protected final void assertResumesWithoutALease(Runnable loss) throws Exception {
    foundNamespace();
    connectWithRecovery(ENDLESS_LEASE);
    Lease held = connectWithRecovery(ENDLESS_LEASE).lock(NAME).acquire(LONG);
    Baton rival = connectWithRecovery(ENDLESS_LEASE);
    long id = rival.sequence(NAME).nextId();

    loss.run();

    for (int name = 0; name < 64; name++) { // So that each shard is asked.
      rival.lock("free " + name).acquire(LONG).close();
    }
    assertThat(rival.sequence(NAME).nextId()).isGreaterThan(id);
    assertKeptThenHandedOver(held, rival.lock(NAME).acquireAsync(LONG), BRIEF);
  }

  /** Asserts that the rival gets in, and that the holder has given up by then. */
  protected static void assertGivenUpBeforeEntry(Lease held, DistributedLock rival)
      throws Exception {
    try (Lease next = rival.acquire(LONG)) {
      assertThat(held.isHeld()).as("the first hold is trusted beside the second").isFalse();
      assertThat(next.token()).isGreaterThan(held.token());
    }
    assertLost(held, LossReason.EXPIRED);
  }

  /** The URI with {@code user:password} in it. */
  protected static String signedIn(String uri, String login) {
    return uri.replace("://", "://" + login + "@");
  }

  protected static List<String> batonThreads() {
    return Supervisor.threadsOf(Thread.currentThread().getThreadGroup()).stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith("baton-"))
        .toList();
  }

  protected static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(15));
  }

  /** For promises that something does not happen: checks it again and again for that long. */
  protected static void throughout(Duration time, Task.Work check) throws Exception {
    Stopwatch stopwatch = new Stopwatch();
    while (stopwatch.elapsed().compareTo(time) < 0) {
      check.run();
      Thread.sleep(50);
    }
    check.run();
  }

  /** Waits for a future, and throws what it failed with. */
  protected static <T> T resultOf(Future<T> future) throws Exception {
    try {
      return future.get(LONG.toSeconds() + 5, SECONDS);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (Exception) e.getCause();
    }
  }

  protected static CompletableFuture<LossReason> lossOf(Lease lease) {
    CompletableFuture<LossReason> loss = new CompletableFuture<>();
    lease.onLost(loss::complete);
    return loss;
  }

  protected static void assertBusy(DistributedLock lock) {
    assertThat(lock.tryAcquire()).as("a lease on a lock that is taken").isEmpty();
  }

  protected static void assertFree(DistributedLock lock) {
    lock.tryAcquire().orElseThrow(() -> new AssertionError("the lock is still taken")).close();
  }

  /** Asserts that the lease is lost by every sign that it gives, and closes it. */
  protected static void assertLost(Lease lease, LossReason reason) throws Exception {
    assertThat(resultOf(lossOf(lease))).isEqualTo(reason);
    assertThat(lease.isHeld()).isFalse();
    for (ThrowingCallable use : List.<ThrowingCallable>of(lease::ensureHeld, lease::close)) {
      assertThatThrownBy(use)
          .isInstanceOfSatisfying(
              LeaseLostException.class, lost -> assertThat(lost.reason()).isEqualTo(reason));
    }
  }
}
