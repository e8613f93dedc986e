package dev.baton.engine.limit;

/** One key of one limiter. {@code limiter} spells out its name and rates. */
record LimitKey(String limiter, String key) {
  @Override
  public boolean equals(Object other) {
    return other instanceof LimitKey that && key.equals(that.key) && limiter.equals(that.limiter);
  }

  @Override
  public int hashCode() {
    return 31 * limiter.hashCode() + key.hashCode();
  }
}
