package dev.baton.engine.pipeline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.engine.runtime.SendMode;
import dev.baton.engine.runtime.Ticker;
import dev.baton.redis.Address;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Joins a source to whichever pipeline serves its shard, and paces it after a failure. */
public final class Route extends NodePipeline.Sender {
  private static final long MAX_PAUSE_NANOS = MILLISECONDS.toNanos(40);

  /** An unbroken run of failures. */
  private record Outage(BatonException cause, long sinceNanos, long retryNanos) {}

  private final Ticker ticker;
  private final Supplier<NodePipeline> pipeline;
  private final Supplier<@Nullable BatonException> witnessFailure;
  private volatile @Nullable Outage outage;

  public Route(
      BatchSource source,
      Ticker ticker,
      Supplier<NodePipeline> pipeline,
      Supplier<@Nullable BatonException> witnessFailure) {
    super(source);
    this.ticker = ticker;
    this.pipeline = pipeline;
    this.witnessFailure = witnessFailure;
  }

  /** Says that the source has a batch to send. */
  public void send(SendMode mode) {
    Outage outage = this.outage;
    if (outage == null || ticker.now() - outage.retryNanos >= 0) {
      pipeline.get().offer(this, mode);
    }
  }

  public Address node() {
    return pipeline.get().node;
  }

  /** For how long every attempt has failed. */
  public long downNanos(long now) {
    Outage outage = this.outage;
    return outage == null ? 0 : now - outage.sinceNanos;
  }

  /** Also by what other routes to its node have found. */
  public long nodeDownNanos(long now) {
    return Math.max(downNanos(now), pipeline.get().downNanos(now));
  }

  /** The exception for a caller who got no answer, with the latest cause. */
  public RedisUnavailableException unavailable(String what) {
    BatonException cause = latestFailure();
    return cause == null
        ? new RedisUnavailableException(what + ": Redis at " + node() + " did not answer in time")
        : new RedisUnavailableException(what + ": " + cause.getMessage(), cause);
  }

  /** What stands between the source and a confirmed answer, if that is known. */
  public @Nullable BatonException latestFailure() {
    Outage outage = this.outage;
    return outage == null ? witnessFailure.get() : outage.cause;
  }

  @Override
  public void succeeded() {
    if (outage != null) {
      outage = null;
      send(SendMode.QUEUE); // Whatever was held back during the pause.
    }
  }

  /** The first failure is retried at once, since a stale socket is the usual cause. */
  @Override
  void failed(BatonException cause) {
    long now = ticker.now();
    Outage before = outage;
    long since = before == null ? now : before.sinceNanos;
    outage = new Outage(cause, since, now + Math.min(MAX_PAUSE_NANOS, 4 * (now - since)));
    if (!(cause instanceof RedisUnavailableException)) {
      source.refused(cause);
    }
  }

  public void tick() {
    if (outage != null) {
      source.dropAbandoned();
      send(SendMode.QUEUE);
    }
  }
}
