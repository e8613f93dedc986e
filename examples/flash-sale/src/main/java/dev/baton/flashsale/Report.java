package dev.baton.flashsale;

import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** How the sale went, counted from the orders that were made and not from the stock. */
record Report(int items, Duration elapsed, List<Share> shares) {
  /** One seller's part, with its buyers' waits in rising order. */
  record Share(String seller, long orders, List<Long> waitNanos) {
    double waitMillis(int percentile) {
      return waitNanos.isEmpty()
          ? 0
          : waitNanos.get((waitNanos.size() - 1) * percentile / 100) / 1e6;
    }
  }

  static Report of(Shop shop, int items, Duration elapsed) {
    return new Report(
        items,
        elapsed,
        Sale.SELLERS.stream()
            .map(s -> new Share(s, shop.orders(s), shop.waitNanos(s).stream().sorted().toList()))
            .toList());
  }

  long sold() {
    return shares.stream().mapToLong(Share::orders).sum();
  }

  long oversold() {
    return Math.max(0, sold() - items);
  }

  void print(PrintStream out) {
    double seconds = elapsed.toNanos() / 1e9;
    long served = shares.stream().mapToLong(share -> share.waitNanos().size()).sum();
    out.println();
    out.println("          orders  share  buyers/s  median wait    p99 wait    max wait");
    for (Share share : shares) {
      out.printf(
          Locale.ROOT,
          "%s %7d %5.0f%% %9.0f %9.1f ms %8.1f ms %8.1f ms%n",
          share.seller(),
          share.orders(),
          100.0 * share.orders() / sold(),
          share.waitNanos().size() / seconds,
          share.waitMillis(50),
          share.waitMillis(99),
          share.waitMillis(100));
    }
    out.printf(
        Locale.ROOT,
        "%nserved %d buyers in %.2f s, %.0f a second%n",
        served,
        seconds,
        served / seconds);
    out.println("sold " + sold() + " of " + items + ", oversold " + oversold());
  }
}
