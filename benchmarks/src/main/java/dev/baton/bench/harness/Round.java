package dev.baton.bench.harness;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.bench.harness.Entrant.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeoutException;
import org.HdrHistogram.Histogram;

/**
 * One entrant's threads, running flat out for a fixed time. An operation still under way at the end
 * adds nothing to the throughput, but its wait counts: those are the waits of starved threads.
 */
final class Round {
  private static final int STRAGGLER_SECONDS = 90;

  private final Phaser start = new Phaser(1);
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
    List<Future<Tally>> threads = new ArrayList<>();
    for (Operation operation : entrant.prepare()) {
      threads.add(startThread(entrant.name() + "-" + threads.size(), operation));
    }
    double cpuBefore = rig.redisCpuSeconds();
    start.arriveAndAwaitAdvance();
    long startNanos = System.nanoTime();
    Thread.sleep(length.toMillis());
    running = false;
    double seconds = (System.nanoTime() - startNanos) / 1e9;

    Histogram waits = new Histogram(2);
    long operations = 0;
    long inTime = 0;
    long least = Long.MAX_VALUE;
    for (Future<Tally> thread : threads) {
      Tally tally = thread.get(STRAGGLER_SECONDS, SECONDS);
      waits.add(tally.waitNanos);
      operations += tally.operations;
      inTime += tally.inTime;
      least = Math.min(least, tally.inTime);
    }
    double cpuSeconds = rig.redisCpuSeconds() - cpuBefore;
    entrant.finish(operations);
    return new Score(
        inTime / seconds,
        (double) waits.getValueAtPercentile(99),
        (double) waits.getMaxValue(),
        (double) least * threads.size() / Math.max(1, inTime),
        cpuSeconds * 1e9 / Math.max(1, operations));
  }

  private Future<Tally> startThread(String name, Operation operation) {
    start.register();
    FutureTask<Tally> task = new FutureTask<>(() -> repeat(operation));
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  private Tally repeat(Operation operation) throws Exception {
    Tally tally = new Tally();
    start.arriveAndAwaitAdvance();
    while (running) {
      tally.inTime = tally.operations;
      operation.run(tally);
    }
    return tally;
  }
}
