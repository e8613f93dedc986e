package dev.baton.cache;

import dev.baton.LockTimeoutException;
import dev.baton.RedisUnavailableException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/**
 * Values in Redis that expire, shared by every process on one namespace. This object is a cheap,
 * thread-safe description: it keeps no values and needs no closing.
 *
 * <p>A key is 1 to 1,024 bytes of UTF-8, and a value at most 1 MiB once encoded. A bulk call takes
 * at most 10,000 keys and is not atomic. Silence from Redis is never a miss: it is a {@link
 * RedisUnavailableException}.
 */
public interface Cache<V> {
  /** Empty if there is no value, also while one is being loaded. */
  Optional<V> get(String key);

  /** Like {@link #get(String, Duration, Loader)}, with a wait of 30 s. */
  default <X extends Exception> V get(String key, Loader<? extends V, X> loader)
      throws X, InterruptedException {
    return get(key, Duration.ofSeconds(30), loader);
  }

  /**
   * Returns the value. On a miss, one caller among all processes runs its loader, on its own
   * thread, and the others wait for the result. If it throws, that caller alone gets the exception
   * and the next one loads. A load that an evict or a put overtakes is returned but not stored.
   *
   * @param wait how long to wait for other callers' loads; it does not limit this caller's own
   * @throws LockTimeoutException if someone else is still loading after {@code wait}
   */
  <X extends Exception> V get(String key, Duration wait, Loader<? extends V, X> loader)
      throws X, InterruptedException;

  /** The keys that have a value, in the order given. */
  Map<String, V> getAll(Collection<String> keys);

  /** Stores a value. If its reply is lost it is not sent again, and throws instead. */
  void put(String key, V value);

  /** Checks and encodes every entry before it sends any. Together they may have 16 MiB. */
  void putAll(Map<String, ? extends V> entries);

  /** Removes the value, and keeps any load that has begun from storing its result. */
  void evict(String key);

  void evictAll(Collection<String> keys);

  /** Fetches a value from where it really lives. It must not return null. */
  @FunctionalInterface
  interface Loader<V, X extends Exception> {
    V load(String key) throws X;
  }
}
