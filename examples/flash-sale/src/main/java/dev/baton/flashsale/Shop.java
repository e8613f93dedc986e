package dev.baton.flashsale;

import static redis.clients.jedis.args.ListDirection.LEFT;
import static redis.clients.jedis.args.ListDirection.RIGHT;

import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import redis.clients.jedis.AbstractTransaction;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;

/**
 * The shop's data, standing in for a database. A buyer moves from the line to a seller's counter,
 * and leaves it in the transaction that records the outcome. So when a seller dies, no buyer is
 * lost or served twice.
 */
final class Shop implements AutoCloseable {
  private final RedisClient redis;
  private final String prefix;

  Shop(String uri, String namespace) {
    redis = RedisClient.create(URI.create(uri));
    redis.getPool().setMaxTotal(Seller.THREADS + 1);
    redis.getPool().setMaxIdle(Seller.THREADS + 1);
    prefix = namespace + ":";
  }

  void stockUp(int items) {
    redis.set(key("stock"), Integer.toString(items));
  }

  /** Forgets the orders of a sale that is over. */
  void clearBooks(String seller) {
    redis.del(key("orders:" + seller), key("waits:" + seller));
  }

  int stock() {
    return Integer.parseInt(redis.get(key("stock")));
  }

  void letIn(int buyers) {
    String[] line = IntStream.range(0, buyers).mapToObj(Integer::toString).toArray(String[]::new);
    redis.rpush(key("line"), line);
  }

  /** Waits until there is a buyer, and calls them to the seller's counter. */
  int nextBuyer(String seller) {
    return Integer.parseInt(redis.blmove(key("line"), key("counter:" + seller), LEFT, RIGHT, 0));
  }

  void placeOrder(String seller, int buyer, Duration waited, int stockLeft) {
    try (AbstractTransaction transaction = redis.multi()) {
      transaction.set(key("stock"), Integer.toString(stockLeft));
      transaction.rpush(key("orders:" + seller), Integer.toString(buyer));
      seeOff(transaction, seller, buyer, waited);
    }
  }

  void turnAway(String seller, int buyer, Duration waited) {
    try (AbstractTransaction transaction = redis.multi()) {
      seeOff(transaction, seller, buyer, waited);
    }
  }

  private void seeOff(AbstractTransaction transaction, String seller, int buyer, Duration waited) {
    transaction.lrem(key("counter:" + seller), 1, Integer.toString(buyer));
    transaction.rpush(key("waits:" + seller), Long.toString(waited.toNanos()));
    transaction.exec();
  }

  /** Sends the buyers at a dead seller's counter back to the head of the line. */
  void clearCounter(String seller) {
    for (long left = redis.llen(key("counter:" + seller)); left > 0; left--) {
      redis.lmove(key("counter:" + seller), key("line"), RIGHT, LEFT);
    }
  }

  long orders(String seller) {
    return redis.llen(key("orders:" + seller));
  }

  long served(String seller) {
    return redis.llen(key("waits:" + seller));
  }

  List<Long> waitNanos(String seller) {
    return redis.lrange(key("waits:" + seller), 0, -1).stream().map(Long::valueOf).toList();
  }

  void reportReady(String seller) {
    redis.sadd(key("ready"), seller);
  }

  long readySellers() {
    return redis.scard(key("ready"));
  }

  /** True for the first seller to ask. */
  boolean volunteerAsVictim(String seller) {
    return redis.set(key("victim"), seller, SetParams.setParams().nx()) != null;
  }

  Optional<String> victim() {
    return Optional.ofNullable(redis.get(key("victim")));
  }

  /** Deletes this sale's keys, its lock table among them, and no others. */
  void clear() {
    redis.scanIteration(1000, key("*")).collect(new HashSet<>()).forEach(redis::del);
  }

  private String key(String name) {
    return prefix + name;
  }

  @Override
  public void close() {
    redis.close();
  }
}
