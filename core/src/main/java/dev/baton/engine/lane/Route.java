package dev.baton.engine.lane;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.redis.Address;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Joins one {@link Source} to whichever lane serves its shard, and paces it after a failure. */
public final class Route {
  /** How much of the work the thread that has something to send takes on. */
  public enum Effort {
    /** None: for the clock and I/O threads. */
    POST,
    /** It may write the batch, but waits for no reply. */
    WRITE,
    /** It would block anyway, so it may also read the reply: a lone caller switches no thread. */
    CARRY
  }

  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(100);

  /** An unbroken run of failures. */
  private record Trouble(BatonException cause, long sinceNanos, long retryNanos) {}

  final Source source;

  /** Whether some lane has this route in its queue. */
  final AtomicBoolean queued = new AtomicBoolean();

  private final Router router;
  private final Supplier<Lane> lane;
  private volatile @Nullable Trouble trouble;

  Route(Router router, Supplier<Lane> lane, Source source) {
    this.router = router;
    this.lane = lane;
    this.source = source;
  }

  /** Says that the source has a batch to send. */
  public void send(Effort effort) {
    Trouble trouble = this.trouble;
    if (trouble == null || System.nanoTime() - trouble.retryNanos >= 0) {
      lane.get().offer(this, effort);
    }
  }

  Address node() {
    return lane.get().node;
  }

  /** For how long every attempt has failed. */
  public long downNanos(long now) {
    Trouble trouble = this.trouble;
    return trouble == null ? 0 : now - trouble.sinceNanos;
  }

  /** The exception for a caller who got no answer, with the latest cause. */
  public RedisUnavailableException unavailable(String what) {
    BatonException cause = latestFailure();
    return cause == null
        ? new RedisUnavailableException(what + ": Redis at " + node() + " did not answer in time")
        : new RedisUnavailableException(what + ": " + cause.getMessage(), cause);
  }

  /** What stands between the source and a trusted answer, if that is known. */
  public @Nullable BatonException latestFailure() {
    Trouble trouble = this.trouble;
    return trouble == null ? router.doubt() : trouble.cause;
  }

  void succeeded() {
    if (trouble != null) {
      trouble = null;
      send(Effort.POST); // Whatever was held back during the pause.
    }
  }

  /** The first failure is retried at once, since a stale socket is the usual cause. */
  void failed(BatonException cause) {
    long now = System.nanoTime();
    Trouble before = trouble;
    long since = before == null ? now : before.sinceNanos;
    trouble = new Trouble(cause, since, now + Math.min(LONGEST_PAUSE_NANOS, 4 * (now - since)));
    if (!(cause instanceof RedisUnavailableException)) {
      source.refused(cause);
    }
  }

  void tick() {
    if (trouble != null) {
      source.dropAbandoned();
      send(Effort.POST);
    }
  }
}
