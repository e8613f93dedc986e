package dev.baton.chaos;

import static java.util.stream.Collectors.joining;

import dev.baton.Baton;
import dev.baton.LeaseLostException;
import dev.baton.LockTimeoutException;
import dev.baton.RedisUnavailableException;
import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import dev.baton.redis.Connector;
import dev.baton.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A JVM that runs the workloads until it is killed, or its parent has gone. */
final class Worker {
  /** Callers rest until the next tick. That spares the machine, and makes all JVMs collide. */
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** Quick to start, with a heap that is quick to fill. Netty's buffers lie outside it. */
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx48m", "-XX:MaxDirectMemorySize=256m");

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
  private final Map<Integer, Integer> proxyPorts = new HashMap<>();
  private final OutOfMemoryErrors outOfMemory = new OutOfMemoryErrors();
  private final CountDownLatch started = new CountDownLatch(1);
  private @Nullable Baton baton;

  private Worker(String[] arguments) {
    directory = Path.of(arguments[0]);
    journal = new Journal(directory, arguments[1]);
    uri = arguments[2];
    onJedis = Boolean.parseBoolean(arguments[3]);
    skipRecovery = Boolean.parseBoolean(arguments[4]);
    seeds = new Random(Long.parseLong(arguments[5]));
    for (String pair : arguments[7].split(",", -1)) {
      String[] ports = pair.split("=", 2);
      proxyPorts.put(Integer.valueOf(ports[0]), Integer.valueOf(ports[1]));
    }
  }

  static ChildJvm launch(
      Plan plan, Path directory, String name, Deployment deployment, int seat, boolean onJedis) {
    return ChildJvm.start(
        JVM_OPTIONS,
        Worker.class,
        directory.toString(),
        name,
        deployment.uri(seat),
        String.valueOf(onJedis),
        String.valueOf(plan.skipRecovery()),
        String.valueOf(plan.seed() + name.hashCode()),
        plan.workloads().stream()
            .map(workload -> workload.getClass().getName())
            .collect(joining(",")),
        deployment.proxies(seat).entrySet().stream()
            .map(proxy -> proxy.getKey() + "=" + proxy.getValue().port())
            .collect(joining(",")));
  }

  public static void main(String[] arguments) throws Exception {
    Worker worker = new Worker(arguments);
    Thread.setDefaultUncaughtExceptionHandler(worker::onUncaught);
    LockSupport.parkNanos(1); // loads the class while there is memory
    new Thread(worker::obeyParent).start();
    for (String workload : arguments[6].split(",", -1)) {
      Class.forName(workload)
          .asSubclass(Workload.class)
          .getDeclaredConstructor()
          .newInstance()
          .start(worker);
    }
    worker.started.countDown();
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
      Connector direct = onJedis ? JedisConnector.of(uri) : LettuceConnector.of(uri);
      Baton.Builder builder =
          Baton.builder().lease(Plan.LEASE).connector(new ProxiedConnector(direct, proxyPorts));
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
                  run(burst, step, random);
                }
              } catch (InterruptedException e) {
                throw new IllegalStateException("a caller was interrupted", e);
              }
            })
        .start();
  }

  private void run(int burst, Step step, Random random) throws InterruptedException {
    try {
      awaitTick();
      for (int i = 0; i < burst; i++) {
        step.run(random);
      }
    } catch (RedisUnavailableException | LockTimeoutException | LeaseLostException expected) {
      // Faults may cause these three.
    } catch (RuntimeException | Error failure) {
      // Any other failure ends the worker, and with it the run.
      if (!outOfMemory.explainsCaught(failure)) {
        throw failure;
      }
    }
  }

  private static void awaitTick() throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(TICK_NANOS - Math.floorMod(System.nanoTime(), TICK_NANOS));
  }

  /** Fills the heap when the parent says so, and ends with the parent. */
  private void obeyParent() {
    try {
      HeapFiller filler = new HeapFiller();
      while (System.in.read() >= 0 && started.await(1, TimeUnit.MINUTES)) {
        filler.fillUntilNextLine();
        outOfMemory.record(journal);
        filler.answer();
      }
      Runtime.getRuntime().halt(0);
    } catch (IOException | InterruptedException | RuntimeException | Error failure) {
      crash(Thread.currentThread(), failure);
    }
  }

  /**
   * As in an application, a library's thread that runs out of memory ends, and the JVM does not.
   */
  private void onUncaught(Thread thread, Throwable failure) {
    if (!outOfMemory.explainsUncaught(failure)) {
      crash(thread, failure);
    }
  }

  private static void crash(Thread thread, Throwable failure) {
    // The report needs memory, which a full heap has again in a moment.
    for (int attempt = 0; attempt < 100; attempt++) {
      try {
        System.err.println("uncaught on " + thread.getName());
        failure.printStackTrace(System.err);
        Runtime.getRuntime().halt(1);
      } catch (OutOfMemoryError stillFull) {
        LockSupport.parkNanos(TICK_NANOS);
      }
    }
    Runtime.getRuntime().halt(1);
  }
}
