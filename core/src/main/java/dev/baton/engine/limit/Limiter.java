package dev.baton.engine.limit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.engine.Inputs;
import dev.baton.engine.PoolFuture;
import dev.baton.engine.lane.Courier;
import dev.baton.engine.lane.Keyspace;
import dev.baton.engine.lane.Parcel;
import dev.baton.engine.lane.Route.Effort;
import dev.baton.engine.limit.Wire.Answer;
import dev.baton.limit.Decision;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.LimitOptions.Fallback;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import dev.baton.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/*
 * A request is answered by the first of these that can: prepaid permits, a refusal that still
 * stands, Redis, the fallback.
 *
 * I1. Only Redis admits: what is allowed here has been charged there, unless it says "degraded".
 * I2. A request whose fate is unknown is sent again only if a repeat cannot admit more.
 */
final class Limiter implements RateLimiter {

  private static final Duration BLIND_RETRY = Duration.ofSeconds(1);

  private final Limits limits;
  private final Keyspace.Family keys;
  private final List<Rate> rates;
  private final LimitOptions options;
  private final Wire wire;
  private final String signature;
  private final String name;
  private final String what;
  private final long burst;
  private final long timeoutNanos;

  Limiter(
      Limits limits, Keyspace.Family keys, String name, List<Rate> rates, LimitOptions options) {
    this.limits = limits;
    this.keys = keys;
    this.name = name;
    this.rates = rates;
    this.options = options;
    this.wire = new Wire(rates);
    this.signature = rates + name;
    this.what = "no answer from limiter " + Words.quoted(name);
    this.burst = rates.stream().mapToLong(Rate::burst).min().orElseThrow();
    this.timeoutNanos = Inputs.nanos("timeout", options.timeout());
  }

  @Override
  public Decision tryAcquire(String key, long permits) {
    Decision local = decideLocally(key, permits);
    return told(local != null ? local : new Request(key, permits).ask());
  }

  @Override
  public CompletableFuture<Decision> tryAcquireAsync(String key, long permits) {
    Decision local = decideLocally(key, permits);
    if (local != null) {
      return CompletableFuture.completedFuture(told(local));
    }
    Request request = new Request(key, permits);
    PoolFuture<Decision> decided = limits.threads.callbackFuture();
    request.send(() -> decided.finish(() -> decideInStage(request)));
    return decided;
  }

  private Decision decideInStage(Request request) {
    try {
      return told(request.decision());
    } catch (RuntimeException e) {
      throw new CompletionException(e);
    }
  }

  @Override
  public Decision acquire(String key, long permits, Duration wait) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + Inputs.nanos("wait", wait);
    while (true) {
      if (Thread.interrupted()) {
        throw new InterruptedException("interrupted while waiting for a rate limit");
      }
      Decision decision = tryAcquire(key, permits);
      long retryNanos = decision.retryAfter().toNanos();
      if (decision.allowed() || retryNanos > deadlineNanos - System.nanoTime()) {
        return decision;
      }
      // Waking every second lets it see a refund or a reset.
      NANOSECONDS.sleep(Math.min(retryNanos, BLIND_RETRY.toNanos()));
    }
  }

  private Decision told(Decision decision) {
    if (limits.events != null) {
      limits.events.tell(listener -> listener.decided(name, decision));
    }
    return decision;
  }

  private @Nullable Decision decideLocally(String key, long permits) {
    Caller caller = new Caller(signature, requireNonNull(key, "key must not be null"));
    if (permits < 1 || permits > burst) {
      throw new IllegalArgumentException(
          "permits must be from 1 to the burst of " + burst + ", but was " + permits);
    }
    Purse purse = options.prepaid() > 0 ? limits.purses.get(caller) : null;
    long left = purse == null ? -1 : purse.spend(permits, System.nanoTime());
    if (purse != null && left >= 0) {
      if (purse.isLow(left)) {
        new Request(key, 0).send(() -> {});
      }
      return new Decision(true, left + purse.leftInRedis(), Duration.ZERO, false);
    }
    Refused refused = limits.refusals.get(caller);
    return refused == null ? null : refused.repeat(permits, System.nanoTime());
  }

  @Override
  public Decision peek(String key) {
    return run(Wire.PEEK, key, 1).decision();
  }

  @Override
  public void refund(String key, long permits) {
    run(Wire.REFUND, key, Inputs.within("permits", permits, 1, burst));
    limits.refusals.remove(new Caller(signature, key));
  }

  @Override
  public void reset(String key) {
    run(Wire.RESET, key, 0);
    Caller caller = new Caller(signature, key);
    List.of(limits.refusals, limits.purses, limits.shares).forEach(memo -> memo.remove(caller));
  }

  private Answer run(char verb, String key, long permits) {
    Parcel parcel = new Parcel(keys.key(key), wire.operation(verb, permits, 0), verb == Wire.PEEK);
    return Answer.read(keys.courier(key).run(parcel, timeoutNanos, what));
  }

  /** One trip to Redis for permits: for a caller, for its purse, or for both. */
  private final class Request {
    final Caller caller;
    final long permits;
    final Courier courier;
    final Parcel parcel;

    Request(String key, long permits) {
      byte[] redisKey = keys.key(key);
      this.caller = new Caller(signature, key);
      this.permits = permits;
      this.courier = keys.courier(key);
      long now = System.nanoTime();
      // A purse could never pay for a heavy call, and would only fill up.
      boolean light = options.prepaid() > 0 && permits <= options.prepaid();
      Purse purse = light ? limits.purses.open(caller, () -> new Purse(now)) : null;
      long ahead = purse == null ? 0 : purse.order(options.prepaid(), now);
      this.parcel = new Parcel(redisKey, wire.operation(Wire.TAKE, permits, ahead), true);
      parcel.merges = true;
      parcel.onAnswer = bytes -> remember(Answer.read(bytes));
      if (purse != null && ahead > 0) {
        var unused =
            parcel.answer.whenComplete(
                (bytes, failure) -> {
                  Answer answer = bytes == null ? new Answer(false, 0, 0, 0) : Answer.read(bytes);
                  purse.deliver(answer.ahead(), answer.remaining(), parcel.madeNanos);
                });
      }
    }

    /** Runs in the order of Redis's answers, so a later refund always clears this refusal. */
    private void remember(Answer answer) {
      if (!answer.allowed()) {
        long asked = parcel.madeNanos;
        Refused refused =
            new Refused(permits, answer.remaining(), asked, asked + answer.retryNanos(), null);
        limits.refusals.put(caller, refused.before(limits.refusals.get(caller)));
      }
    }

    private boolean skipsRedis() {
      return options.whenUnavailable() != Fallback.THROW
          && courier.isDown(parcel)
          && parcel.answer.cancel(false);
    }

    Decision ask() {
      if (!skipsRedis()) {
        courier.deliver(parcel, timeoutNanos);
      }
      return decision();
    }

    /** Runs {@code answered} at least once. The timer stands in if a stage swallows an Error. */
    void send(Runnable answered) {
      if (!skipsRedis()) {
        courier.send(parcel, Effort.WRITE);
      }
      Future<?> timer =
          limits.threads.after(
              timeoutNanos,
              () -> {
                courier.giveUp(parcel);
                answered.run();
              });
      var unused =
          parcel.answer.whenComplete(
              (answer, failure) -> {
                answered.run();
                timer.cancel(false);
              });
    }

    Decision decision() {
      if (!parcel.answer.isCancelled() || options.whenUnavailable() == Fallback.THROW) {
        return Answer.read(courier.result(parcel, what)).decision();
      }
      long now = System.nanoTime();
      LocalShare share =
          options.whenUnavailable() == Fallback.LOCAL_SHARE
              ? limits.shares.open(caller, () -> new LocalShare(rates, now))
              : null;
      if (share != null) {
        return share.take(permits, options.processes(), now);
      }
      boolean allowed = options.whenUnavailable() == Fallback.ALLOW;
      return new Decision(allowed, 0, allowed ? Duration.ZERO : BLIND_RETRY, true);
    }
  }
}
