package dev.baton.flashsale;

import dev.baton.testkit.RedisServer;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import redis.clients.jedis.exceptions.JedisException;

/** {@code ./demo}: exits with 1 if the sale fails or oversells under the lock, and 2 on misuse. */
public final class FlashSale {
  private FlashSale() {}

  public static void main(String[] args) throws InterruptedException {
    System.exit(run(System.out, System.err, args));
  }

  static int run(PrintStream out, PrintStream err, String... args) throws InterruptedException {
    try {
      Options options = Options.parse(args);
      if (options.help) {
        CommandLine.usage(new Options(), out);
        return 0;
      }
      Report report = sell(options, out);
      report.print(out);
      return report.oversold() > 0 && !options.noLock ? 1 : 0;
    } catch (ParameterException | IllegalArgumentException e) {
      err.println("demo: " + e.getMessage() + " (see ./demo --help)");
      return 2;
    } catch (JedisException e) {
      err.println("demo: cannot use Redis: " + e.getMessage());
      return 1;
    } catch (IOException | RuntimeException e) {
      err.println("demo: " + e.getMessage());
      return 1;
    }
  }

  private static Report sell(Options options, PrintStream out)
      throws IOException, InterruptedException {
    Optional<String> given = options.redisUri();
    if (given.isPresent()) {
      return Sale.hold(options, given.get(), out);
    }
    try (RedisServer redis = RedisServer.start()) {
      out.println("Started Redis at " + redis.uri());
      return Sale.hold(options, redis.uri(), out);
    }
  }
}
