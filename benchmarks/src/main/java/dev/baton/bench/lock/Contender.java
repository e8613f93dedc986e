package dev.baton.bench.lock;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.Baton;
import dev.baton.bench.harness.Adapter;
import dev.baton.bench.harness.Redissons;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Role;
import dev.baton.bench.harness.Springs;
import dev.baton.bench.lock.LockClient.Mutex;
import dev.baton.lock.DistributedLock;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** A lock library in one of its modes. */
record Contender(String name, Role role, Library library) {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final int FIXED_LEASE_SECONDS = 30;

  static final List<Contender> ALL =
      withBatons(
          (baton, name) -> mutex(baton.lock(name)),
          new Contender(
              "redisson",
              Role.PEER,
              (uri, open) -> {
                RedissonClient redisson = Redissons.connect(uri, open);
                return shared(name -> mutex(redisson.getLock(name)));
              }),
          tunedRedisson("redisson-lease", RedissonClient::getLock),
          tunedRedisson("redisson-spin", RedissonClient::getSpinLock),
          spring("spring-spin", RedisLockType.SPIN_LOCK),
          spring("spring-pubsub", RedisLockType.PUB_SUB_LOCK),
          new Contender("curator", Role.PEER, new ZooKeeper(true)),
          new Contender("curator-nosync", Role.PEER, new ZooKeeper(false)),
          new Contender("recipe", Role.REFERENCE, (uri, open) -> () -> open.add(new Recipe(uri))));

  static final List<Contender> FAIR =
      withBatons(
          (baton, name) -> mutex(baton.fairLock(name)),
          tunedRedisson("redisson-fair", RedissonClient::getFairLock));

  /** Connects a client, and leaves what must be closed in {@code open}. */
  @FunctionalInterface
  interface Library {
    LockClient connect(URI uri, Resources open) throws Exception;
  }

  static List<Contender> named(String regex) {
    return ALL.stream().filter(contender -> contender.name.matches(regex)).toList();
  }

  private static List<Contender> withBatons(
      BiFunction<Baton, String, Mutex> style, Contender... others) {
    Stream<Contender> batons =
        Stream.of(Adapter.values())
            .map(
                adapter ->
                    new Contender(
                        adapter.label,
                        Role.BATON,
                        (uri, open) -> {
                          Baton baton = open.add(adapter.connect(uri.toString()));
                          return shared(name -> style.apply(baton, name));
                        }));
    return Stream.concat(batons, Stream.of(others)).toList();
  }

  /** A fixed lease spares Redisson its watchdog. */
  private static Contender tunedRedisson(
      String label, BiFunction<RedissonClient, String, RLock> kind) {
    return new Contender(
        label,
        Role.PEER,
        (uri, open) -> {
          RedissonClient redisson = Redissons.connectUnchecked(uri, open);
          return shared(
              name -> {
                RLock lock = kind.apply(redisson, name);
                return () -> {
                  lock.lock(FIXED_LEASE_SECONDS, SECONDS);
                  return lock::unlock;
                };
              });
        });
  }

  private static Contender spring(String label, RedisLockType type) {
    return new Contender(
        label,
        Role.PEER,
        (uri, open) -> {
          var registry = new RedisLockRegistry(Springs.connect(uri, open), label);
          registry.setRedisLockType(type);
          open.onClose(registry::destroy);
          return shared(name -> mutex(registry.obtain(name)));
        });
  }

  private static LockClient shared(LockClient.Caller caller) {
    return () -> caller;
  }

  static Mutex mutex(DistributedLock lock) {
    return () -> lock.acquire(PATIENCE)::close;
  }

  static Mutex mutex(Lock lock) {
    return () -> {
      lock.lock();
      return lock::unlock;
    };
  }
}
