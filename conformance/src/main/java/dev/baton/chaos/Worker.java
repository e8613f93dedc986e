package dev.baton.chaos;

import static java.util.stream.Collectors.joining;

import dev.baton.Baton;
import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.RedisUnavailableException;
import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import dev.baton.testkit.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A JVM that runs the workloads until it is killed, or its parent has gone. */
final class Worker {
  /** Callers rest until the next tick. That spares the machine, and makes all JVMs collide. */
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** One call of a primitive. */
  interface Step {
    void run(Random random) throws InterruptedException;
  }

  private final Path directory;
  private final Journal journal;
  private final String uri;
  private final boolean onJedis;
  private final boolean skipRecovery;
  private final Random seeds;
  private @Nullable Baton baton;

  private Worker(String[] arguments) {
    directory = Path.of(arguments[0]);
    journal = new Journal(directory, arguments[1]);
    uri = arguments[2];
    onJedis = Boolean.parseBoolean(arguments[3]);
    skipRecovery = Boolean.parseBoolean(arguments[4]);
    seeds = new Random(Long.parseLong(arguments[5]));
  }

  static ChildJvm launch(Plan plan, Path directory, String name, String uri, boolean onJedis) {
    return ChildJvm.start(
        Worker.class,
        directory.toString(),
        name,
        uri,
        String.valueOf(onJedis),
        String.valueOf(plan.skipRecovery()),
        String.valueOf(plan.seed() + name.hashCode()),
        plan.workloads().stream()
            .map(workload -> workload.getClass().getName())
            .collect(joining(",")));
  }

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(Worker::crash);
    new Thread(Worker::endWithParent).start();
    Worker worker = new Worker(arguments);
    for (String workload : arguments[6].split(",", -1)) {
      Class.forName(workload)
          .asSubclass(Workload.class)
          .getDeclaredConstructor()
          .newInstance()
          .start(worker);
    }
  }

  /** Shared by all workers of the trial, and out of the faults' reach. */
  Path directory() {
    return directory;
  }

  Journal journal() {
    return journal;
  }

  String uri() {
    return uri;
  }

  /** This worker's one client, which is connected at the first call. */
  Baton baton() throws InterruptedException {
    while (baton == null) {
      Baton.Builder builder =
          Baton.builder()
              .lease(Plan.LEASE)
              .connector(onJedis ? JedisConnector.of(uri) : LettuceConnector.of(uri));
      try {
        baton = (skipRecovery ? builder.skipRecovery() : builder).build();
      } catch (RedisUnavailableException e) {
        awaitTick();
      }
    }
    return baton;
  }

  /** Starts a caller that takes {@code burst} steps at each tick. */
  void repeat(int burst, Step step) {
    Random random = new Random(seeds.nextLong());
    new Thread(
            () -> {
              try {
                while (true) {
                  awaitTick();
                  run(burst, step, random);
                }
              } catch (InterruptedException e) {
                throw new IllegalStateException("a caller was interrupted", e);
              }
            })
        .start();
  }

  private static void run(int burst, Step step, Random random) throws InterruptedException {
    try {
      for (int i = 0; i < burst; i++) {
        step.run(random);
      }
    } catch (RedisUnavailableException | LockTimeoutException | LeaseLostException expected) {
      // Faults may cause these three. Any other failure ends the worker, and with it the run.
    }
  }

  private static void awaitTick() throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(TICK_NANOS - Math.floorMod(System.nanoTime(), TICK_NANOS));
  }

  private static void endWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void crash(Thread thread, Throwable failure) {
    System.err.println("uncaught on " + thread.getName());
    failure.printStackTrace(System.err);
    Runtime.getRuntime().halt(1);
  }
}
