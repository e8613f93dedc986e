package dev.baton.conformance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.conformance.Adapter;
import dev.baton.conformance.SingleServerScenario;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Ticker;
import dev.baton.engine.runtime.Timing;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A process whose heap is full for longer than its lease, and then free again. */
class FullHeapTest extends SingleServerScenario {
  private static final List<String> SMALL_HEAP =
      List.of("-Xmx24m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  @Test
  void theLeaderIsDeposedNoTaskIsLostAndCallsStillEnd() throws Exception {
    FaultProxy network = newNetwork();
    ChildJvm child =
        closeLater(ChildJvm.start(SMALL_HEAP, Starved.class, adapter().name(), network.uri()));
    assertThat(child.readLine(LONG)).isEqualTo("leading");
    network.silence(); // Or some heartbeat might find room, and keep the lease.
    child.send("fill the heap");
    assertThat(child.readLine(LONG)).isEqualTo("leads while the heap is full: false");
    network.heal();
    for (String line :
        List.of(
            "deposed: true",
            "tasks lost: 0",
            "the call has ended",
            "threads alive: true",
            "leads again: true",
            "has a lock again: true")) {
      assertThat(child.readLine(LONG)).as(child::errors).isEqualTo(line);
    }
  }

  static final class Starved implements Election.Listener {
    private static final Duration SHORT_LEASE = Duration.ofSeconds(1);
    private static final long FULL_NANOS = Duration.ofMillis(1500).toNanos();

    private static volatile Object[] ballast;
    private static volatile boolean freed;
    private static volatile boolean ledWhenFull;

    private final CountDownLatch elected = new CountDownLatch(1);
    private final CountDownLatch terms = new CountDownLatch(2);
    private final CountDownLatch deposed = new CountDownLatch(1);

    @Override
    public void elected(long term) {
      elected.countDown();
      terms.countDown();
    }

    @Override
    public void deposed() {
      deposed.countDown();
    }

    public static void main(String[] arguments) throws Exception {
      Baton baton =
          Baton.builder()
              .connector(Adapter.valueOf(arguments[0]).connector(arguments[1]))
              .lease(SHORT_LEASE)
              .skipRecovery()
              .build();
      Starved listener = new Starved();
      Election election = baton.election(NAME, listener);
      listener.elected.await();
      baton.lock(NAME).acquire(LONG).close();
      CountDownLatch tasks = queueTasksThatFailUntilTheHeapIsFree();

      System.out.println("leading");
      var unused = System.in.read();
      fillHeap(election);

      System.out.println("leads while the heap is full: " + ledWhenFull);
      System.out.println("deposed: " + listener.deposed.await(10, TimeUnit.SECONDS));
      System.out.println("tasks lost: " + (tasks.await(10, TimeUnit.SECONDS) ? 0 : tasks));
      try {
        baton.lock(NAME).tryAcquire(Duration.ofMillis(100)).ifPresent(Lease::close);
      } catch (BatonException e) {
        System.err.println(e);
      }
      System.out.println("the call has ended");
      List<String> threads = batonThreads();
      boolean alive =
          threads.containsAll(
              List.of(
                  "baton-timer",
                  "baton-election",
                  "baton-pipeline",
                  "baton-subscriber",
                  "baton-witness"));
      System.out.println("threads alive: " + alive);
      System.out.println("leads again: " + listener.terms.await(10, TimeUnit.SECONDS));
      System.out.println("has a lock again: " + baton.lock(NAME).acquire(LONG).isHeld());
    }

    private static CountDownLatch queueTasksThatFailUntilTheHeapIsFree() {
      Scheduler threads = new Scheduler(Ticker.SYSTEM);
      CountDownLatch done = new CountDownLatch(4);
      threads.every(Timing.TICK_NANOS, new Starving(done));
      var unused = threads.after(FULL_NANOS / 2, new Starving(done));
      threads.internal(new Starving(done));
      threads.callback(new Starving(done));
      return done;
    }

    private static void fillHeap(Election election) {
      LockSupport.parkNanos(1);
      ledWhenFull = election.isLeader();
      long endNanos = System.nanoTime() + FULL_NANOS;
      for (int size = 1 << 16; size > 1 || System.nanoTime() - endNanos < 0; ) {
        try {
          Object[] more = new Object[size];
          more[0] = ballast;
          ballast = more;
        } catch (OutOfMemoryError full) {
          endNanos = size > 1 ? System.nanoTime() + FULL_NANOS : endNanos;
          LockSupport.parkNanos(size > 1 ? 0 : 10_000_000);
          size = Math.max(1, size / 16);
        }
      }
      ledWhenFull = election.isLeader();
      ballast = null;
      freed = true;
    }

    private static final class Starving implements Runnable {
      private final CountDownLatch done;
      private boolean counted;

      Starving(CountDownLatch done) {
        this.done = done;
      }

      @Override
      public void run() {
        if (!freed) {
          throw new OutOfMemoryError("the heap is not free yet");
        } else if (!counted) {
          counted = true;
          done.countDown();
        }
      }
    }
  }
}
