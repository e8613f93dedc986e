package dev.baton.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.internal.Inputs;
import dev.baton.internal.Messages;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a lock is held. Immutable: {@code LockOptions.defaults().maxHold(Duration.ofMinutes(1))}. */
public final class LockOptions {
  private static final LockOptions DEFAULTS = new LockOptions(null, null, null);

  private final @Nullable Duration maxHold;
  private final @Nullable Bridge bridge;
  private final @Nullable Duration waitForRedis;

  private LockOptions(
      @Nullable Duration maxHold, @Nullable Bridge bridge, @Nullable Duration waitForRedis) {
    this.waitForRedis = waitForRedis;
    this.maxHold = maxHold;
    this.bridge = bridge;
  }

  /** A hold that lasts until it is closed, or its process dies. */
  public static LockOptions defaults() {
    return DEFAULTS;
  }

  /** Returns options under which a hold ends by itself after {@code limit}, at least 1 ms. */
  public LockOptions maxHold(Duration limit) {
    if (requireNonNull(limit, "maxHold must not be null").compareTo(Duration.ofMillis(1)) < 0) {
      throw new IllegalArgumentException(
          "maxHold must be at least 1 ms, but was " + Messages.duration(limit));
    }
    return new LockOptions(limit, bridge, waitForRedis);
  }

  /** The time after which a hold ends by itself, if there is one. */
  public Optional<Duration> maxHold() {
    return Optional.ofNullable(maxHold);
  }

  /** Returns options under which a hold also has the key of another lock library. */
  public LockOptions bridge(Bridge bridge) {
    return new LockOptions(
        maxHold, requireNonNull(bridge, "bridge must not be null"), waitForRedis);
  }

  /** The bridge that this lock has in place of the builder's, if there is one. */
  public Optional<Bridge> bridge() {
    return Optional.ofNullable(bridge);
  }

  /** Returns options with this in place of {@link dev.baton.Baton.Builder#waitForRedis}. */
  public LockOptions waitForRedis(Duration limit) {
    var unused = Inputs.nanos("waitForRedis", limit);
    return new LockOptions(maxHold, bridge, limit);
  }

  public Optional<Duration> waitForRedis() {
    return Optional.ofNullable(waitForRedis);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LockOptions that && values().equals(that.values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  private List<?> values() {
    return List.of(maxHold(), bridge(), waitForRedis());
  }
}
