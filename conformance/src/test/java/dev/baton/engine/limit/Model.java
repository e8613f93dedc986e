package dev.baton.engine.limit;

import dev.baton.limit.Rate;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;

/** Each algorithm at its plainest, with numbers and memory that know no bounds. */
final class Model {
  private record Hit(long micros, long permits) {}

  private final Rate rate;
  private final long period;
  private final Deque<Hit> hits = new ArrayDeque<>();

  /** A token bucket's usage at {@link #lastMicros}, in permits times the period. */
  private BigInteger level = BigInteger.ZERO;

  private long lastMicros;

  Model(Rate rate) {
    this.rate = rate;
    this.period = rate.period().toNanos() / 1000;
  }

  long free(long now) {
    return rate.burst()
        - switch (rate.algorithm()) {
          case TOKEN_BUCKET ->
              levelAt(now).add(big(period - 1)).divide(big(period)).longValueExact();
          case FIXED_WINDOW ->
              hits.isEmpty() || now >= hits.getFirst().micros + period ? 0 : since(0);
          case SLIDING_WINDOW -> since(now - period + 1);
        };
  }

  void charge(long permits, long now) {
    if (free(now) == rate.burst()) {
      hits.clear();
    }
    hits.add(new Hit(now, permits));
    level = levelAt(now).add(big(permits).multiply(big(period)));
    lastMicros = now;
  }

  private BigInteger levelAt(long now) {
    return level.subtract(big(now - lastMicros).multiply(big(rate.permits()))).max(BigInteger.ZERO);
  }

  private long since(long micros) {
    return hits.stream().filter(hit -> hit.micros >= micros).mapToLong(Hit::permits).sum();
  }

  private static BigInteger big(long value) {
    return BigInteger.valueOf(value);
  }
}
