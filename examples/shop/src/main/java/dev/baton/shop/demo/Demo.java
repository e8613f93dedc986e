package dev.baton.shop.demo;

import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.springframework.http.HttpStatus;

/** What {@code ./demo shop} runs. It exits with 1 unless exactly the stock was sold. */
public final class Demo {
  private static final int BUYERS = 1500;
  private static final int TRANSFERS = 100;
  private static final int TRIES = 10;
  private static final Duration START_UP = Duration.ofMinutes(2);

  private Demo() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0) {
      System.err.println("./demo shop takes no options");
      System.exit(2);
    }
    boolean soldExactly;
    System.out.println("starting Redis, a database and two shops");
    try (RedisServer redis = RedisServer.start();
        Database database = new Database();
        ChildJvm first = Instance.start(redis.uri(), database);
        ChildJvm second = Instance.start(redis.uri(), database)) {
      List<URI> shops =
          List.of(URI.create(first.readLine(START_UP)), URI.create(second.readLine(START_UP)));
      System.out.println("open at " + shops.get(0) + " and " + shops.get(1));
      soldExactly = trade(new Crowd(shops), database);
      System.err.print(first.errors() + second.errors());
    }
    System.exit(soldExactly ? 0 : 1);
  }

  private static boolean trade(Crowd crowd, Database database)
      throws InterruptedException, ExecutionException {
    long items = database.number("SELECT items FROM stock");
    print(BUYERS + " buyers", crowd.post(BUYERS, i -> "/orders?sku=teapot&buyer=" + i));
    print(
        TRIES + " tries by one more", crowd.post(TRIES, i -> "/orders?sku=teapot&buyer=" + BUYERS));

    String wallets = "SELECT SUM(cents) FROM wallets";
    long before = database.number(wallets);
    List<String> ways = List.of("from=1&to=2&cents=30", "from=2&to=1&cents=70");
    print(TRANSFERS + " transfers", crowd.post(TRANSFERS, i -> "/transfers?" + ways.get(i % 2)));
    System.out.println(
        "wallets: " + before + " cents before, " + database.number(wallets) + " after");

    System.out.println("tallies: " + database.number("SELECT COUNT(*) FROM tallies"));
    System.out.println(
        database.text("SELECT CONCAT('orders: ', MIN(number), ' to ', MAX(number)) FROM orders"));
    long sold = database.number("SELECT COUNT(*) FROM orders");
    System.out.println("sold " + sold + " of " + items + ", oversold " + Math.max(0, sold - items));
    return sold == items;
  }

  private static void print(String what, Map<Integer, Integer> statuses) {
    System.out.println(
        statuses.entrySet().stream()
            .map(
                count ->
                    count.getValue() + " " + HttpStatus.valueOf(count.getKey()).getReasonPhrase())
            .collect(Collectors.joining(", ", what + ": ", "")));
  }
}
