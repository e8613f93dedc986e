package dev.baton.bench.lock;

import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import java.net.URI;
import redis.clients.jedis.Jedis;

/** A count of sales in Redis, which comes out right only if the lock around it works. */
record Stock(Rig rig, String contender) {
  /** Every contender sells on a plain connection per thread, so only the locks differ. */
  static Runnable sale(URI uri, String contender, Resources open) {
    Jedis redis = open.add(new Jedis(uri));
    String key = key(contender);
    return () -> redis.set(key, Long.toString(Long.parseLong(redis.get(key)) + 1));
  }

  private static String key(String contender) {
    return contender + ":sold";
  }

  void reset() {
    rig.redis().set(key(contender), "0");
  }

  void expect(long sales) {
    long recorded = Long.parseLong(rig.redis().getDel(key(contender)));
    if (recorded != sales) {
      throw new IllegalStateException(
          contender + " lost updates: " + sales + " sales were made, " + recorded + " recorded");
    }
  }
}
