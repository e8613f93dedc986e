package dev.baton.flashsale;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The demo's command line. */
@Command(
    name = "./demo",
    sortOptions = false,
    sortSynopsis = false,
    usageHelpWidth = 100,
    description = "Sells a limited stock from two JVMs that share one Baton lock.")
final class Options {
  private static final int MOST = 1_000_000;

  @Option(names = "--items", paramLabel = "N", description = "Items in stock (default: 1000).")
  int items = 1000;

  @Option(
      names = "--buyers",
      paramLabel = "N",
      description = "Buyers, who want one each (default: 1500).")
  int buyers = 1500;

  @Option(names = "--no-lock", description = "Sell without the lock, and see the overselling.")
  boolean noLock;

  @Option(names = "--kill-seller", description = "Kill a seller mid-sale, while it holds the lock.")
  boolean killSeller;

  @Option(
      names = "--ui",
      description = "Keep a slow sale going until Ctrl-C, and serve a page of its locks.")
  boolean ui;

  @Option(
      names = "--redis",
      paramLabel = "URI",
      description = "Use this Redis instead of starting one. Only the demo's own keys are touched.")
  @Nullable String redis;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  static Options parse(String... args) {
    Options options = CommandLine.populateCommand(new Options(), args);
    checkCount("--items", options.items);
    checkCount("--buyers", options.buyers);
    if (options.ui && (options.noLock || options.killSeller)) {
      throw new IllegalArgumentException("--ui goes with neither --no-lock nor --kill-seller");
    }
    return options;
  }

  private static void checkCount(String option, int count) {
    if (count < 1 || count > MOST) {
      throw new IllegalArgumentException(
          option + " must be from 1 to " + MOST + ", but was " + count);
    }
  }

  /** The Redis that the user named, if any, as a full URI. */
  Optional<String> redisUri() {
    return Optional.ofNullable(redis).map(Options::fullUri);
  }

  private static String fullUri(String given) {
    // The complaint leaves the URI out, because it may hold a password.
    String complaint = "--redis must be host:port or redis[s]://[user:password@]host[:port][/db]";
    try {
      URI uri = new URI(given.contains("://") ? given : "redis://" + given);
      if (!uri.getScheme().matches("rediss?")
          || uri.getHost() == null
          || !uri.getPath().matches("(/\\d*)?")) {
        throw new IllegalArgumentException(complaint);
      }
      String port = uri.getPort() < 0 ? ":6379" : "";
      return uri.getScheme() + "://" + uri.getRawAuthority() + port + uri.getPath();
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(complaint);
    }
  }

  /**
   * Whether the seller who serves this buyer is to be killed: it comes halfway through the stock.
   */
  boolean isFatal(int buyer) {
    return killSeller && buyer == Math.min(items, buyers) / 2;
  }

  /** These options as a seller's arguments. */
  List<String> forSeller() {
    return List.of(
        "--items=" + items,
        "--buyers=" + buyers,
        "--no-lock=" + noLock,
        "--ui=" + ui,
        "--kill-seller=" + killSeller);
  }
}
