package dev.baton.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.internal.Inputs;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where another lock library keeps its locks. A hold with a bridge also takes, renews and releases
 * that library's key, so old and new code exclude each other during a rolling deploy.
 *
 * <p>The old key has none of Baton's recovery guarantees: if Redis loses it, old code can enter
 * before the holder has been told.
 */
public final class Bridge {
  /** How the old library stores a lock. */
  public enum Format {
    /** A string that holds its owner's id. Waiters, if they listen, expect the key as a message. */
    STRING,
    /** A hash with a field for its owner. Waiters expect "0" as a message. */
    HASH
  }

  private final Format format;
  private final String prefix;
  private final @Nullable UnaryOperator<String> channelOfKey;

  private Bridge(Format format, String prefix, @Nullable UnaryOperator<String> channelOfKey) {
    if (!requireNonNull(prefix, "prefix must not be null").isEmpty()) {
      Inputs.name("prefix", prefix);
    }
    this.format = format;
    this.prefix = prefix;
    this.channelOfKey = channelOfKey;
  }

  /** A lock taken with {@code SET <prefix><name> <owner> NX PX}. The prefix may be empty. */
  public static Bridge setNx(String prefix) {
    return new Bridge(Format.STRING, prefix, null);
  }

  /** Spring Integration's {@code RedisLockRegistry}, with spin locks or pub/sub locks. */
  public static Bridge springIntegration(String registryKey) {
    Inputs.name("registryKey", registryKey);
    return new Bridge(Format.STRING, registryKey + ":", key -> registryKey + "-channel:" + key);
  }

  /**
   * lock4j's annotation on its {@code RedisTemplate} executor. Name the lock {@code <name>#<keys>}.
   *
   * @param lockKeyPrefix its setting of that name, which is {@code lock4j} by default
   */
  public static Bridge lock4j(String lockKeyPrefix) {
    Inputs.name("lockKeyPrefix", lockKeyPrefix);
    return setNx(lockKeyPrefix + ":");
  }

  /** Redisson's {@code getLock(name)}. */
  public static Bridge redisson() {
    return redisson("");
  }

  /** Redisson's {@code getLock(prefix + name)}. */
  public static Bridge redisson(String prefix) {
    return new Bridge(
        Format.HASH,
        prefix,
        key -> "redisson_lock__channel:" + (key.contains("{") ? key : "{" + key + "}"));
  }

  public Format format() {
    return format;
  }

  /** The old library's key for the lock of this name. */
  public String key(String name) {
    return prefix + requireNonNull(name, "name must not be null");
  }

  /** The channel on which the old library's waiters hear of a release, if there is one. */
  public Optional<String> channel(String name) {
    return Optional.ofNullable(channelOfKey).map(channel -> channel.apply(key(name)));
  }
}
