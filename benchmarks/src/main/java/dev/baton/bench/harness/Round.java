package dev.baton.bench.harness;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.bench.harness.Entrant.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import org.HdrHistogram.Histogram;

/**
 * One entrant's threads, running flat out for a fixed time. An operation still under way at the end
 * adds nothing to the throughput, but its wait counts: those are the waits of starved threads.
 */
final class Round {
  private static final int STRAGGLER_SECONDS = 90;

  private final CompletableFuture<Boolean> start = new CompletableFuture<>();
  private final CompletableFuture<Boolean> end = new CompletableFuture<>();
  private final Semaphore arrived = new Semaphore(0);
  private volatile boolean running = true;

  private Round() {}

  static Score run(Rig rig, Entrant entrant, Duration length) throws Exception {
    try {
      return new Round().measure(rig, entrant, length);
    } catch (ExecutionException | TimeoutException e) {
      throw new IllegalStateException(entrant.name() + " did not finish its round", e);
    }
  }

  private Score measure(Rig rig, Entrant entrant, Duration length) throws Exception {
    ThreadFactory factory = entrant.virtual() ? virtualThreads() : Thread::new;
    List<Future<Tally>> threads = new ArrayList<>();
    for (Operation operation : entrant.prepare()) {
      FutureTask<Tally> task = new FutureTask<>(() -> repeat(operation));
      Thread thread = factory.newThread(task);
      thread.setDaemon(true);
      thread.start();
      threads.add(task);
    }
    arrived.acquire(threads.size());
    double cpuBefore = rig.redisCpuSeconds();
    Allocation before = new Allocation();
    long startNanos = System.nanoTime();
    start.complete(true);
    NANOSECONDS.sleep(startNanos + length.toNanos() - System.nanoTime());
    running = false;
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    if (!arrived.tryAcquire(threads.size(), STRAGGLER_SECONDS, SECONDS)) {
      throw new TimeoutException();
    }
    long bytes = new Allocation().bytesSince(before);
    double cpuSeconds = rig.redisCpuSeconds() - cpuBefore;
    end.complete(true);

    Histogram waits = new Histogram(2);
    long operations = 0;
    long inTime = 0;
    long least = Long.MAX_VALUE;
    for (Future<Tally> thread : threads) {
      Tally tally = thread.get();
      waits.add(tally.waitNanos);
      operations += tally.operations;
      inTime += tally.inTime;
      least = Math.min(least, tally.inTime);
    }
    entrant.finish(operations);
    return new Score(
        inTime / seconds,
        (double) waits.getValueAtPercentile(99),
        (double) waits.getMaxValue(),
        (double) least * threads.size() / Math.max(1, inTime),
        cpuSeconds * 1e9 / Math.max(1, operations),
        (double) bytes / Math.max(1, operations));
  }

  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }

  private Tally repeat(Operation operation) throws Exception {
    Tally tally = new Tally();
    arrived.release();
    start.join();
    try {
      while (running) {
        tally.inTime = tally.operations;
        operation.run(tally);
      }
      operation.drain();
    } finally {
      arrived.release();
    }
    end.join(); // What a thread has allocated can be read only while it lives.
    return tally;
  }
}
