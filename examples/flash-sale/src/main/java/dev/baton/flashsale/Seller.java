package dev.baton.flashsale;

import dev.baton.Baton;
import dev.baton.lock.DistributedLock;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** One seller: a JVM whose threads serve buyers. This is all the locking that the sale needs. */
public final class Seller {
  static final int THREADS = 16;
  static final Duration LEASE = Duration.ofSeconds(3);

  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final String name;
  private final Options options;
  private final Shop shop;
  private final Baton baton;
  private final DistributedLock stockLock;

  private Seller(String name, Options options, Shop shop, Baton baton) {
    this.name = name;
    this.options = options;
    this.shop = shop;
    this.baton = baton;
    this.stockLock = baton.lock("stock");
  }

  private void serve(int buyer) throws InterruptedException {
    long arrivedNanos = System.nanoTime();
    if (options.noLock) {
      sell(buyer, arrivedNanos);
    } else if (options.ui) {
      serveSlowly(buyer, arrivedNanos);
    } else {
      stockLock.run(PATIENCE, lease -> sell(buyer, arrivedNanos));
    }
  }

  /** At a pace that a person can follow, and with more kinds of lock to look at. */
  private void serveSlowly(int buyer, long arrivedNanos) throws InterruptedException {
    baton.lock("basket:" + buyer % 3).run(PATIENCE, basket -> dawdle());
    baton.semaphore("card-terminals", 2).run(PATIENCE, terminal -> dawdle());
    stockLock.run(
        PATIENCE,
        lease -> {
          dawdle();
          sell(buyer, arrivedNanos);
        });
  }

  private static void dawdle() throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextInt(250, 900));
  }

  /** Reads the stock and writes it back, which is only right if nobody else does so meanwhile. */
  private void sell(int buyer, long arrivedNanos) throws InterruptedException {
    Duration waited = Duration.ofNanos(System.nanoTime() - arrivedNanos);
    int stock = shop.stock();
    if (options.isFatal(buyer) && shop.volunteerAsVictim(name)) {
      Thread.sleep(Long.MAX_VALUE); // Stays in mid-purchase until this JVM is killed.
    }
    if (stock > 0) {
      shop.placeOrder(name, buyer, waited, stock - 1);
    } else {
      shop.turnAway(name, buyer, waited);
    }
  }

  private void serveBuyers() {
    try {
      while (true) {
        serve(shop.nextBuyer(name));
      }
    } catch (InterruptedException | RuntimeException e) {
      System.err.println(name + ": " + e.getMessage());
      System.exit(1);
    }
  }

  /** Started by {@link Sale}. The URI comes in the environment, as it may hold a password. */
  public static void main(String[] args) throws IOException {
    String name = System.getProperty("seller");
    String namespace = System.getProperty("namespace");
    String uri = System.getenv("BATON_REDIS");
    Options options = Options.parse(args);

    Baton.Builder builder = Baton.builder().uri(uri).namespace(namespace).lease(LEASE).label(name);
    if (Boolean.getBoolean("throwaway")) {
      builder.skipRecovery(); // Safe only because nobody can hold a lock from before.
    }
    try (Baton baton = builder.build()) {
      Shop shop = new Shop(uri, namespace);
      Seller seller = new Seller(name, options, shop, baton);
      for (int i = 0; i < THREADS; i++) {
        Thread thread = new Thread(seller::serveBuyers);
        thread.setDaemon(true);
        thread.start();
      }
      if (options.ui) {
        var unused = baton.lock("till:" + name).tryAcquire(); // A long hold, to see on the page.
      }
      shop.reportReady(name);
      System.in.read(); // Returns when the demo ends, however it ends.
    }
  }
}
