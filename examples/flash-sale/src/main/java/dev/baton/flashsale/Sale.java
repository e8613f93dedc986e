package dev.baton.flashsale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.cli.Main;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/** Stages one sale: stocks the shop, starts the sellers, lets the buyers in and watches. */
final class Sale {
  static final List<String> SELLERS = List.of("seller-1", "seller-2");

  private final String namespace = "flash-sale-" + UUID.randomUUID().toString().substring(0, 8);
  private final Map<String, Process> living = new ConcurrentHashMap<>();
  private final CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();
  private final Options options;
  private final String uri;
  private final PrintStream out;
  private final Shop shop;
  private volatile boolean stopped;

  private Sale(Options options, String uri, PrintStream out) {
    this.options = options;
    this.uri = uri;
    this.out = out;
    this.shop = new Shop(uri, namespace);
  }

  static Report hold(Options options, String uri, PrintStream out)
      throws IOException, InterruptedException {
    Sale sale = new Sale(options, uri, out);
    Runtime.getRuntime().addShutdownHook(new Thread(sale::abort));
    try (Shop shop = sale.shop) {
      shop.stockUp(options.items);
      try {
        return sale.run();
      } finally {
        sale.killSellers();
        shop.clear();
      }
    } finally {
      sale.cleanedUp.complete(true);
    }
  }

  private Report run() throws IOException, InterruptedException {
    out.printf(
        "%d items, %d buyers, %d seller JVMs of %d threads, %s%n",
        options.items,
        options.buyers,
        SELLERS.size(),
        Seller.THREADS,
        options.noLock ? "no lock" : "one lock");
    for (String seller : SELLERS) {
      living.put(seller, start(seller, Seller.class, options.forSeller()));
    }
    while (shop.readySellers() < SELLERS.size()) {
      pause();
    }
    if (options.ui) {
      showAndKeepGoing();
    }
    return sellOnce();
  }

  /** Ends only when the demo is stopped. */
  private void showAndKeepGoing() throws IOException, InterruptedException {
    Process page = start("ui", Main.class, List.of("ui", "--port=0", "--namespace=" + namespace));
    living.put("the page", page);
    out.println(page.inputReader(UTF_8).readLine());
    out.println("Stop with Ctrl-C.");
    while (true) {
      sellOnce().print(out);
      SELLERS.forEach(shop::clearBooks);
      shop.stockUp(options.items);
    }
  }

  private Report sellOnce() throws InterruptedException {
    long startNanos = System.nanoTime();
    shop.letIn(options.buyers);
    watch();
    return Report.of(shop, options.items, Duration.ofNanos(System.nanoTime() - startNanos));
  }

  private Process start(String seller, Class<?> main, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add("-XX:TieredStopAtLevel=1"); // The sale is over before the slow compiler pays off.
    command.add("-Djava.util.logging.SimpleFormatter.format=" + seller + ": %5$s%n");
    command.add("-Dseller=" + seller);
    command.add("-Dnamespace=" + namespace);
    command.add("-Dthrowaway=" + options.redisUri().isEmpty());
    command.add(main.getName());
    command.addAll(arguments);
    ProcessBuilder jvm = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    jvm.environment().put("BATON_REDIS", uri);
    return jvm.start();
  }

  /** Shows each tenth of the sale, until every buyer has been served. */
  private void watch() throws InterruptedException {
    long shownTenths = 0;
    while (shownTenths < 10) {
      pause();
      long served = total(shop::served);
      long tenths = Math.min(10, served * 10 / options.buyers);
      if (tenths > shownTenths) {
        shownTenths = tenths;
        String bar = "##".repeat((int) tenths);
        long orders = Math.min(served, total(shop::orders)); // The sale goes on as we count.
        out.printf("  [%-20s] %d served, %d orders%n", bar, served, orders);
      }
      shop.victim().ifPresent(this::bury);
    }
  }

  private void bury(String victim) {
    Process process = living.remove(victim);
    if (process != null) {
      kill(process);
      out.printf("  killed %s (pid %d) in mid-purchase%n", victim, process.pid());
      if (!options.noLock) {
        out.printf(
            "  it died holding the lock, which is free within one lease (%d s)%n",
            Seller.LEASE.toSeconds());
      }
    }
    // Repeated, because Redis may hand a dead seller one more buyer before it notices the death.
    shop.clearCounter(victim);
  }

  private long total(ToLongFunction<String> perSeller) {
    return SELLERS.stream().mapToLong(perSeller).sum();
  }

  private void pause() throws InterruptedException {
    Thread.sleep(10);
    if (stopped) {
      throw new IllegalStateException("stopped");
    }
    living.forEach(
        (seller, process) -> {
          if (!process.isAlive()) {
            throw new IllegalStateException(seller + " stopped before the sale was over");
          }
        });
  }

  /** On Ctrl-C: without sellers the sale ends, and the JVM stays until it has cleaned up. */
  private void abort() {
    stopped = true;
    killSellers();
    cleanedUp.completeOnTimeout(false, 5, SECONDS).join();
  }

  private void killSellers() {
    living.values().forEach(Sale::kill);
  }

  private static void kill(Process process) {
    process.destroyForcibly().onExit().join();
  }
}
