package dev.baton.bench.lock;

import java.net.URI;
import java.util.UUID;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

/**
 * The lock that people write by hand: SET NX PX, a poll and a release script, on one connection per
 * thread. It has no renewal, fencing or fairness.
 */
final class Recipe implements LockClient.Caller, AutoCloseable {
  private static final int POLL_MILLIS = 100;
  private static final String RELEASE =
      "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])";

  private final SetParams ifAbsent = SetParams.setParams().nx().px(30_000);
  private final String owner = UUID.randomUUID().toString();
  private final Jedis redis;
  private final String releaseSha;

  Recipe(URI uri) {
    redis = new Jedis(uri);
    releaseSha = redis.scriptLoad(RELEASE);
  }

  @Override
  public LockClient.Mutex mutex(String name) {
    return () -> {
      while (redis.set(name, owner, ifAbsent) == null) {
        Thread.sleep(POLL_MILLIS);
      }
      return () -> redis.evalsha(releaseSha, 1, name, owner);
    };
  }

  @Override
  public void close() {
    redis.close();
  }
}
