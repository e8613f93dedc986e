package dev.baton.bench.lock;

import dev.baton.Baton;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Table;
import dev.baton.bench.harness.Workload;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * What a lone caller costs Redis, as counted by valgrind, which a busy machine does not disturb.
 */
final class Instructions implements Workload {
  private static final int OPERATIONS = 1000;
  private static final List<Contender> FIELD =
      Contender.named("baton-jedis|redisson|redisson-lease|spring-spin");

  private interface Step {
    void run(int index) throws Exception;
  }

  @Override
  public String name() {
    return "instructions";
  }

  @Override
  public String description() {
    return "instructions in Redis for each operation of one thread; needs valgrind and redis-server on the PATH";
  }

  @Override
  public List<String> contenders() {
    return FIELD.stream().map(Contender::name).toList();
  }

  @Override
  public Table run(Rig rig, Plan plan) throws Exception {
    Table table = new Table("Contender", "Instructions", "Operation");
    try (Resources open = new Resources()) {
      CountedRedis redis = open.add(new CountedRedis());
      Baton.builder().uri(redis.uri.toString()).skipRecovery().build().close();
      for (Contender contender :
          FIELD.stream().filter(each -> plan.includes(each.name())).toList()) {
        try (Resources client = new Resources()) {
          LockClient.Caller caller = contender.library().connect(redis.uri, client).newCaller();
          Step hold = index -> caller.mutex("order:" + index).acquire().run();
          table.row(contender.name(), redis.count(hold), "a hold");
          if (contender.role() == Role.BATON) {
            Step quietHold =
                index -> {
                  hold.run(index);
                  Thread.sleep(3);
                };
            table.row(contender.name(), redis.count(quietHold), "a hold, with a pause after each");
            RateLimiter limiter =
                client
                    .add(Adapter.JEDIS.connect(redis.uri.toString()))
                    .limiter("api", Rate.of(1_000_000, Duration.ofDays(1)));
            table.row(
                contender.name(),
                redis.count(index -> limiter.tryAcquire("user")),
                "a rate-limit decision");
          }
        }
      }
    }
    return table;
  }

  private static final class CountedRedis implements AutoCloseable {
    final URI uri;
    private final Path folder = Files.createTempDirectory("baton-instructions");
    private final Process process;
    private int dumps;

    CountedRedis() throws IOException, InterruptedException {
      int port;
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = free.getLocalPort();
      }
      uri = URI.create("redis://127.0.0.1:" + port);
      Path log = folder.resolve("log");
      process =
          new ProcessBuilder(
                  "valgrind",
                  "--tool=callgrind",
                  "--callgrind-out-file=counts",
                  "redis-server",
                  "--bind",
                  "127.0.0.1",
                  "--port",
                  "" + port,
                  "--save",
                  "",
                  "--hz",
                  "1")
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      while (!Files.readString(log).contains("Ready to accept")) {
        if (process.waitFor(100, TimeUnit.MILLISECONDS)) {
          throw new IOException("Redis did not start under valgrind: " + Files.readString(log));
        }
      }
    }

    /** After as many steps again, to warm up. */
    String count(Step step) throws Exception {
      long instructions = 0;
      for (int index = 1; index <= 2 * OPERATIONS; index++) {
        step.run(index);
        instructions = index % OPERATIONS == 0 ? sinceLastDump() : instructions;
      }
      return Table.count((double) instructions / OPERATIONS);
    }

    private long sinceLastDump() throws IOException, InterruptedException {
      new ProcessBuilder("callgrind_control", "--dump", "" + process.pid())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start()
          .waitFor();
      try (Stream<String> lines = Files.lines(folder.resolve("counts." + ++dumps))) {
        return Long.parseLong(
            lines
                .filter(line -> line.startsWith("totals: "))
                .findFirst()
                .orElseThrow()
                .substring(8));
      }
    }

    @Override
    public void close() throws IOException {
      process.destroyForcibly().onExit().join();
      FileSystemUtils.deleteRecursively(folder);
    }
  }
}
