package dev.baton.bench.lock;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.Baton;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import dev.baton.lock.DistributedLock;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** A lock library in one of its modes. */
record Contender(String name, Role role, Library library) {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final int FIXED_LEASE_SECONDS = 30;

  static final List<Contender> ALL =
      List.of(
          baton(Adapter.JEDIS),
          baton(Adapter.LETTUCE),
          redisson(),
          tunedRedisson("redisson-lease", RedissonClient::getLock),
          tunedRedisson("redisson-spin", RedissonClient::getSpinLock),
          spring("spring-spin", RedisLockType.SPIN_LOCK),
          spring("spring-pubsub", RedisLockType.PUB_SUB_LOCK),
          new Contender("recipe", Role.REFERENCE, (uri, open) -> () -> open.add(new Recipe(uri))));

  /** Connects a client, and leaves what must be closed in {@code open}. */
  @FunctionalInterface
  interface Library {
    LockClient connect(URI uri, Resources open);
  }

  private static Contender baton(Adapter adapter) {
    return new Contender(
        adapter.label,
        Role.BATON,
        (uri, open) -> {
          Baton baton = open.add(adapter.connect(uri.toString()));
          return shared(
              name -> {
                DistributedLock lock = baton.lock(name);
                return () -> lock.acquire(PATIENCE)::close;
              });
        });
  }

  private static Contender redisson() {
    return new Contender(
        "redisson",
        Role.PEER,
        (uri, open) -> {
          RedissonClient redisson = connectRedisson(new Config(), uri, open);
          return shared(name -> mutex(redisson.getLock(name)));
        });
  }

  /** A fixed lease spares Redisson its watchdog, and the other setting its check of replicas. */
  private static Contender tunedRedisson(
      String label, BiFunction<RedissonClient, String, RLock> kind) {
    return new Contender(
        label,
        Role.PEER,
        (uri, open) -> {
          RedissonClient redisson =
              connectRedisson(new Config().setCheckLockSyncedSlaves(false), uri, open);
          return shared(name -> withFixedLease(kind.apply(redisson, name)));
        });
  }

  static RedissonClient connectRedisson(Config config, URI uri, Resources open) {
    if (Rig.isCluster(uri)) {
      config.useClusterServers().addNodeAddress(uri.toString());
    } else {
      config.useSingleServer().setAddress(uri.toString());
    }
    RedissonClient redisson = Redisson.create(config);
    open.onClose(redisson::shutdown);
    return redisson;
  }

  private static Contender spring(String label, RedisLockType type) {
    return new Contender(
        label,
        Role.PEER,
        (uri, open) -> {
          var connections = new LettuceConnectionFactory(uri.getHost(), uri.getPort());
          connections.start();
          open.onClose(connections::destroy);
          var registry = new RedisLockRegistry(connections, label);
          registry.setRedisLockType(type);
          open.onClose(registry::destroy);
          return shared(name -> mutex(registry.obtain(name)));
        });
  }

  private static LockClient shared(LockClient.Caller caller) {
    return () -> caller;
  }

  static LockClient.Mutex mutex(Lock lock) {
    return () -> {
      lock.lock();
      return lock::unlock;
    };
  }

  private static LockClient.Mutex withFixedLease(RLock lock) {
    return () -> {
      lock.lock(FIXED_LEASE_SECONDS, SECONDS);
      return lock::unlock;
    };
  }
}
